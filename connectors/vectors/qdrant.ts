import type { Schemas } from "@qdrant/js-client-rest";
import { QdrantClient, QdrantClientResourceExhaustedError, QdrantClientTimeoutError } from "@qdrant/js-client-rest";
import { messageOf, Outage, UserError } from "../../schemas/errors.ts";
import { idOf } from "../../schemas/ids.ts";
import type { Collection } from "../../schemas/records/vectors.ts";
import { type Filter, otherModel, type Payload, type Space, VECTOR_FORMAT, type VectorIndex } from "./vectors.ts";

/** About 3 MB of JSON, where a request may have 32. */
const UPSERT_POINTS = 256;

const PAYLOAD_INDEXES = {
  project: "keyword",
  subject: "keyword",
  site: "keyword",
  keywords: "keyword",
  hash: "keyword",
  date: "datetime",
  faces: "integer",
} as const;

/** The server is reachable, but rejected a request. */
class QdrantRequestError extends Error {}

export interface QdrantOptions {
  url: string;
  apiKey: string | undefined;
  prefix: string;
  /** The project's id. Two projects that share a prefix share collections, and never see each other's points. */
  project: string;
}

/** Each collection has one vector, named after its model, so that a change of model is detected. */
export function qdrantVectors({ url, apiKey, prefix, project }: QdrantOptions): VectorIndex {
  const send = qdrantClient(url, apiKey);
  const nameOf = (collection: Collection): string => `${prefix}-${collection}`;
  const ours = { key: "project", match: { value: project } };
  const uuidOf = (id: string): string => idOf(project, id).replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  const indexed = new Set<Collection>();

  async function exists(collection: Collection): Promise<boolean> {
    try {
      return (await send((client) => client.collectionExists(nameOf(collection)))).exists === true;
    } catch (error) {
      throw error instanceof QdrantRequestError ? new UserError(`${error.message}. Check --qdrant.`) : error;
    }
  }

  async function isCreated({ collection, model }: Space): Promise<boolean> {
    if (!(await exists(collection))) return false;
    const { vectors = {} } = (await send((client) => client.getCollection(nameOf(collection)))).config.params;
    if (Object.hasOwn(vectors, model)) return true;
    const found = "size" in vectors ? "of another program" : Object.keys(vectors).join(" and ");
    throw otherModel(nameOf(collection), url, found, model);
  }

  async function create({ collection, model }: Space, size: number): Promise<void> {
    const vectors = { [model]: { size, distance: "Cosine" as const } };
    await send((client) => client.createCollection(nameOf(collection), { vectors })).catch(async (error: unknown) => {
      // Another sink may have created it first.
      if (error instanceof Outage || !(await isCreated({ collection, model }))) throw error;
    });
    indexed.delete(collection);
  }

  /** Runs once in every process, since the one that created the collection may have died before indexing it. */
  async function indexPayload(collection: Collection): Promise<void> {
    if (indexed.has(collection)) return;
    for (const [field_name, field_schema] of Object.entries(PAYLOAD_INDEXES)) {
      await send((client) => client.createPayloadIndex(nameOf(collection), { field_name, field_schema, wait: true }));
    }
    indexed.add(collection);
  }

  return {
    location: url,

    async count(space) {
      if (!(await isCreated(space))) return 0;
      return (await send((client) => client.count(nameOf(space.collection), { filter: { must: [ours] } }))).count;
    },

    async replace(space, subjects, points) {
      if (!(await isCreated(space))) {
        if (!points[0]) return;
        await create(space, points[0].vector.length);
      }
      await indexPayload(space.collection);
      const name = nameOf(space.collection);
      const written = points.map(({ id, vector, payload }) => ({
        id: uuidOf(id),
        vector: { [space.model]: Array.from(vector) },
        payload: { format: VECTOR_FORMAT, project, ...payload },
      }));
      for (let start = 0; start < written.length; start += UPSERT_POINTS) {
        const batch = written.slice(start, start + UPSERT_POINTS);
        await send((client) => client.upsert(name, { wait: true, points: batch }));
      }
      // The new points go in before the old ones go out, so a search never finds a page missing.
      const must = [ours, { key: "subject", match: { any: subjects } }];
      const must_not = written.length > 0 ? [{ has_id: written.map(({ id }) => id) }] : [];
      await send((client) => client.delete(name, { wait: true, filter: { must, must_not } }));
    },

    async nearest(space, vector, filter, limit) {
      if (!(await isCreated(space))) return [];
      const must = [ours, ...conditions(filter)];
      const query = { query: Array.from(vector), using: space.model, filter: { must }, limit, with_payload: true };
      const { points } = await send((client) => client.query(nameOf(space.collection), query));
      return points.map(({ payload, score }) => ({ payload: payload as unknown as Payload, similarity: score }));
    },

    close() {},
  };
}

function conditions({ site, since, before }: Filter): Schemas["Condition"][] {
  const iso = (time: number): string => new Date(time).toISOString();
  return [
    ...(site === undefined ? [] : [{ key: "site", match: { value: site } }]),
    ...(since === undefined ? [] : [{ key: "date", range: { gte: iso(since) } }]),
    ...(before === undefined ? [] : [{ key: "date", range: { lt: iso(before) } }]),
  ];
}

/** Makes one request, and turns its failure into gleaner's own kind of error. */
type Send = <T>(request: (client: QdrantClient) => Promise<T>) => Promise<T>;

function qdrantClient(url: string, apiKey: string | undefined): Send {
  const { origin, pathname, protocol } = new URL(url);
  // By default the client uses port 6333 for any URL without a port, and drops the path.
  const client = new QdrantClient({
    url: origin,
    port: protocol === "https:" ? 443 : 80,
    prefix: pathname.replace(/\/+$/, ""),
    headers: { "api-key": apiKey },
    timeout: 60_000,
    checkCompatibility: false,
  });
  return (request) => request(client).catch((error: unknown) => Promise.reject(explain(error, url)));
}

function explain(error: unknown, url: string): Error {
  const { status, data, cause } = error as { status?: number; data?: { status?: { error?: string } }; cause?: unknown };
  const detail = data?.status?.error ?? messageOf(cause ?? error);
  if (status === 401 || status === 403) {
    return new UserError(`Qdrant at ${url} refuses access (${detail}). Set QDRANT_API_KEY to a key that may write.`);
  }
  const isUnavailable = status
    ? status >= 500 || status === 408 || status === 429
    : cause || error instanceof QdrantClientTimeoutError || error instanceof QdrantClientResourceExhaustedError;
  if (isUnavailable) return new Outage("qdrant", `Qdrant at ${url}`, detail);
  return new QdrantRequestError(`${url} did not answer as Qdrant should (${status ?? "no status"}: ${detail})`);
}
