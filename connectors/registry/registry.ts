import confluent from "@kafkajs/confluent-schema-registry";
import type { Type } from "avsc";
import { messageOf, Outage, UserError } from "../../schemas/errors.ts";

/** A Confluent-compatible schema registry. Throws `Outage` while it is unavailable. */
export interface Registry {
  readonly location: string;
  /** Registers the schema unless the subject has it already, so a user who may only read can still run. */
  idOf(subject: string, schema: unknown): Promise<number>;
  /** Throws unless the server responds like a schema registry. */
  check(subject: string): Promise<void>;
  /** Null when the registry has no such id, and an error when what it has there is not Avro. */
  schemaOf(id: number): Promise<Type | Error | null>;
}

const TIMEOUT_MS = 15_000;

type Options = ConstructorParameters<typeof confluent.SchemaRegistry>[0];

/** `auth` is `user:password`. */
export function openRegistry(url: string, auth: string | null): Registry {
  const location = url.replace(/\/$/, "");
  const [, username = "", password = ""] = /^([^:]*):(.*)$/s.exec(auth ?? "") ?? [];
  const timeLimit: NonNullable<Options["middlewares"]>[number] = () => ({
    prepareRequest: async (next) => (await next()).enhance({ timeout: TIMEOUT_MS }),
  });
  const client = new confluent.SchemaRegistry({
    host: location,
    clientId: "gleaner",
    retry: { retries: 0 },
    middlewares: [timeLimit],
    ...(auth && { auth: { username, password } }),
  });

  async function register(subject: string, schema: string, level: string): Promise<number> {
    try {
      const options = { subject, compatibility: level as confluent.COMPATIBILITY };
      return (await client.register({ type: confluent.SchemaType.AVRO, schema }, options)).id;
    } catch (error) {
      // The client must be given the compatibility level that the operator set for the subject.
      const actual = /does not match the configuration \(\w+ != (\w+)\)/.exec(messageOf(error))?.[1];
      if (actual && actual !== level) return register(subject, schema, actual);
      throw error;
    }
  }

  function explain(cause: unknown, action: string): Error {
    const status = statusOf(cause);
    const detail = messageOf(cause)
      .replace(/^gleaner - (Error, status \d+:? ?)?/, "")
      .replace(/\s+/g, " ")
      .slice(0, 200);
    const name = `The registry at ${location}`;
    // The client reports a failed connection as status 400.
    if (status === 400 || status === 408 || status === 429 || status >= 500) {
      return new Outage("registry", name, detail || `HTTP ${status}`, { cause });
    }
    const advice = status === 401 || status === 403 ? "GLEANER_REGISTRY_AUTH" : "--registry, or use another --prefix";
    return new UserError(`${name} would not ${action} (HTTP ${status}: ${detail}). Check ${advice}.`, { cause });
  }

  return {
    location,
    async idOf(subject, json) {
      const schema = JSON.stringify(json);
      try {
        const id = await client
          .getRegistryIdBySchema(subject, { type: confluent.SchemaType.AVRO, schema })
          .catch((error: unknown) => {
            if (error instanceof Error && error.name === "ConfluentSchemaRegistryError") return null;
            throw error;
          });
        const found = id ?? (await register(subject, schema, "BACKWARD_TRANSITIVE"));
        if (!Number.isInteger(found)) throw new Error("its answer is not a schema registry's");
        return found;
      } catch (error) {
        throw explain(error, `register ${subject}`);
      }
    },
    async check(subject) {
      await client.getLatestSchemaId(subject).catch((error: unknown) => {
        // A registry's 404 says what is missing. Any other server's is a bare 404.
        if (statusOf(error) !== 404 || /Error, status/.test(messageOf(error)))
          throw explain(error, `look up ${subject}`);
      });
    },
    async schemaOf(id) {
      try {
        const schema = await client.getSchema(id);
        return "createResolver" in schema ? (schema as unknown as Type) : new Error("it is not Avro");
      } catch (error) {
        if (statusOf(error) === 404) return null;
        if (statusOf(error) === 0) return new Error(messageOf(error));
        throw explain(error, `give schema ${id}`);
      }
    },
  };
}

function statusOf(error: unknown): number {
  return error instanceof Error && "status" in error ? Number(error.status) : 0;
}
