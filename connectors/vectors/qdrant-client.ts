import { QdrantClient, QdrantClientResourceExhaustedError, QdrantClientTimeoutError } from "@qdrant/js-client-rest";
import { messageOf, Outage, UserError } from "../../schemas/errors.ts";

/** The server is there, and turned a request down. */
export class QdrantRefusal extends Error {}

/** Makes one request, and turns its failure into gleaner's own kind of error. */
export type Ask = <T>(request: (client: QdrantClient) => Promise<T>) => Promise<T>;

export function qdrantClient(url: string, apiKey: string | undefined): Ask {
  const { origin, pathname, protocol } = new URL(url);
  // Left to itself the client takes port 6333 for any URL without one, and drops the path.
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
  const said = data?.status?.error ?? messageOf(cause ?? error);
  if (status === 401 || status === 403) {
    return new UserError(`Qdrant at ${url} refuses access (${said}). Set QDRANT_API_KEY to a key that may write.`);
  }
  const isAway = status
    ? status >= 500 || status === 408 || status === 429
    : cause || error instanceof QdrantClientTimeoutError || error instanceof QdrantClientResourceExhaustedError;
  if (isAway) return new Outage("qdrant", `Qdrant at ${url}`, said);
  return new QdrantRefusal(`${url} did not answer as Qdrant should (${status ?? "no status"}: ${said})`);
}
