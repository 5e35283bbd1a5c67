import type { Summary } from "../dataset/catalog/summary.ts";
import { runUnlessAborted } from "../operations/context.ts";
import type { CrawlResult } from "../operations/crawl.ts";
import { crawl as crawlProject } from "../operations/crawl.ts";
import { withProject } from "../project/open.ts";
import { UserError } from "../schemas/errors.ts";
import type { Seed } from "../schemas/records/crawl.ts";
import { checkSeed, plainSeed, withoutCredentials } from "../schemas/seed.ts";
import { STAGES } from "../topology/graph.ts";
import { type ProjectOptions, readOptions } from "./options.ts";
import type { OwnProcessor } from "./processor.ts";

/** A URL with limits for its own site. */
export type SeedOptions = Pick<Seed, "url"> & Partial<Seed>;

export interface CrawlOptions extends ProjectOptions {
  /** Without any, the project's sites are resumed where they were left. */
  seeds?: (string | SeedOptions)[];
  processors?: OwnProcessor[];
  /** Asks the sites what has changed since the last crawl. */
  refresh?: boolean;
  /** Lets the work in flight finish, then rejects with the signal's reason. The same call goes on from there. */
  signal?: AbortSignal;
}

/** Crawls until every processor is done. A site that is blocked or unreachable is no error: its `state` says so. */
export async function crawl(asked: CrawlOptions = {}): Promise<Summary> {
  const { seeds = [], processors = [], refresh, signal, ...options } = asked;
  const { overrides, logger } = readOptions(options);
  if (!Array.isArray(seeds)) throw new UserError("The option seeds is wrong: expected a list");
  const checked = seeds.map(readSeed);
  const names = [...STAGES, ...processors].map(({ name }) => name);
  const taken = names.find((name, at) => names.indexOf(name) < at);
  if (taken) throw new UserError(`There is already a processor named "${taken}". Give yours another name.`);
  signal?.throwIfAborted();

  return withProject(overrides, checked.length > 0 ? "create" : "write", logger, async (project) => {
    // A signal of our own, since the runner raises the listener limit of the one it is given.
    const run = runUnlessAborted(project, AbortSignal.any(signal ? [signal] : []));
    let summary: Summary | undefined;
    const onResult = (result: CrawlResult): unknown => (summary = result.summary);
    const request = { seeds: checked, recrawl: refresh ? ("refresh" as const) : undefined, stages: processors };
    const indexError = await crawlProject({ project, overrides, run }, { ...request, onResult });
    // A caller may have no logger, so a warning would not reach it.
    if (indexError) throw indexError;
    return summary as Summary;
  });
}

function readSeed(given: string | SeedOptions): Seed {
  const whole = typeof given === "string" ? plainSeed(given) : { ...plainSeed(""), ...given };
  const seed = checkSeed(whole);
  if (!("problem" in seed)) return seed;
  throw new UserError(`The seed "${withoutCredentials(String(whole.url))}" cannot be crawled: ${seed.problem}`);
}
