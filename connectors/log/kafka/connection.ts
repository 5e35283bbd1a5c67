import { messageOf, Outage, UserError } from "../../../schemas/errors.ts";

interface Client {
  connect(): Promise<void>;
  disconnect(): Promise<void>;
}

/** The protocol's name for an error, from under kafkajs's wrappers. */
export function errorType(error: unknown): string {
  if (!(error instanceof Error)) return "";
  return "type" in error && typeof error.type === "string" ? error.type : errorType(error.cause);
}

/**
 * A kafkajs client that connects on first use and is thrown away after any failure. A new one learns the cluster afresh,
 * which is the cure for a dead broker, a moved leader and a moved coordinator alike.
 */
export class Connection<C extends Client> {
  readonly #address: string;
  readonly #create: () => C;
  #current: { client: C; connected: Promise<void> } | null = null;

  constructor(address: string, create: () => C) {
    this.#address = address;
    this.#create = create;
  }

  async use<T>(action: (client: C) => Promise<T>): Promise<T> {
    if (!this.#current) {
      const client = this.#create();
      this.#current = { client, connected: client.connect() };
    }
    const current = this.#current;
    try {
      await current.connected;
      return await action(current.client);
    } catch (error) {
      if (this.#current === current) this.#current = null;
      throw this.#explain(error);
    } finally {
      // kafkajs reconnects on demand, so an action that outlived its client may have opened a socket again.
      if (this.#current !== current) await current.client.disconnect().catch(() => {});
    }
  }

  async close(): Promise<void> {
    const current = this.#current;
    this.#current = null;
    await current?.client.disconnect().catch(() => {});
  }

  #explain(error: unknown): Error {
    const type = errorType(error);
    const message = messageOf(error);
    if (/AUTHORIZATION_FAILED|POLICY_VIOLATION|INVALID_REPLICATION_FACTOR|TOO_LARGE/.test(type)) {
      return new UserError(`Kafka at ${this.#address} refuses gleaner (${type}): ${message}`, { cause: error });
    }
    return new Outage(`Kafka at ${this.#address} cannot be reached: ${message}`, { cause: error });
  }
}
