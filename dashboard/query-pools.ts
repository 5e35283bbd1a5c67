// Runs the dashboard's queries on worker threads, because SQLite blocks its caller and a crawl in this process needs
// the main thread. Each group of queries has one thread, so that a slow count, search or list never delays browsing.
import { Piscina } from "piscina";
import { UserError } from "../schemas/errors.ts";
import type { Settings } from "../schemas/settings/index.ts";
import type { QUERIES, QueryName, QueryRequest, QueryResult } from "./queries/index.ts";
import type { QueryParameters } from "./queries/pagination.ts";

type ResultOf<N extends QueryName> = { value: Awaited<ReturnType<(typeof QUERIES)[N]>>; isPartial: boolean };

const THREAD_OF_QUERY = {
  summary: "count",
  rejections: "list",
  siteStatuses: "list",
  searchPosts: "search",
  searchPictures: "search",
  threads: "browse",
  thread: "browse",
  pictures: "browse",
  copies: "browse",
} satisfies Record<QueryName, string>;

/** Ending a thread in the middle of an inference aborts the process, so a query gets this long to finish. */
const CLOSE_MS = 3000;

export class QueryPools {
  readonly #overrides: Partial<Settings>;
  readonly #pools = new Map<string, Piscina>();

  constructor(overrides: Partial<Settings>) {
    this.#overrides = overrides;
  }

  async run<N extends QueryName>(name: N, parameters: QueryParameters = {}): Promise<ResultOf<N>> {
    const result: QueryResult = await this.#poolFor(THREAD_OF_QUERY[name]).run({
      name,
      parameters,
      allowPartial: THREAD_OF_QUERY[name] === "browse" || name === "siteStatuses",
    } satisfies QueryRequest);
    if ("userError" in result) throw new UserError(result.userError);
    return result as ResultOf<N>;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#pools.values()].map((pool) => pool.close({ force: true })));
  }

  #poolFor(thread: string): Piscina {
    const pool =
      this.#pools.get(thread) ??
      new Piscina({
        filename: new URL("./queries/index.js", import.meta.url).href,
        workerData: { overrides: this.#overrides },
        minThreads: 1,
        maxThreads: 1,
        // An idle thread must keep its event loop running, to respond to the Kafka brokers.
        atomics: "disabled",
        closeTimeout: CLOSE_MS,
        // The pool replaces a thread that fails, and the query that was on it gets the error.
      }).on("error", () => {});
    this.#pools.set(thread, pool);
    return pool;
  }
}
