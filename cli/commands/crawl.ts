import { watchChanges } from "../../dataset/changes.ts";
import { keepingCatalog } from "../../dataset/summary.ts";
import { pause } from "../../runtime/signals.ts";
import { UserError } from "../../schemas/errors.ts";
import { beginCrawl, type Over } from "../../topology/crawl.ts";
import { crawlingStages } from "../../topology/indexing.ts";
import { REQUIRED_STAGES } from "../../topology/watch.ts";
import { EXIT } from "../failure.ts";
import type { Flags } from "../given.ts";
import { intervalMs } from "../interval.ts";
import type { Invocation } from "../invocation.ts";
import { makeReport, printReport, type Report } from "../report.ts";
import { runToEnd } from "../running.ts";
import { type GivenSeeds, noteSeeds, readSeeds } from "../seeds.ts";
import { finishIndexing } from "./index.ts";
import { inWatchedProject } from "./ui.ts";

export async function crawl(urls: string[], flags: Flags): Promise<void> {
  const seeds = readSeeds(urls, (flags.seeds as string[] | undefined) ?? []);
  const everyMs = typeof flags.watch === "string" ? intervalMs("--watch", flags.watch) : null;
  const refresh = flags.refresh === true || everyMs !== null;
  if (refresh && flags.retryFailed) throw new UserError("--retry-failed cannot go with --refresh or --watch");
  const over = refresh ? "refresh" : flags.retryFailed ? "failed" : undefined;
  const access = seeds.good.length > 0 && over !== "failed" ? "create" : "write";
  await inWatchedProject(flags, { access }, async (invocation) => {
    for (let given = seeds; await crawlSeeds(invocation, given, over); given = { good: seeds.good, bad: [] }) {
      if (everyMs === null || !(await rest(invocation, everyMs))) return;
    }
  });
}

/** One crawl to its end. False when it was stopped before then. */
export async function crawlSeeds(invocation: Invocation, seeds: GivenSeeds, over?: Over): Promise<boolean> {
  const { project, given } = invocation;
  await noteSeeds(invocation, seeds);
  const { isAsked, ...outset } = await beginCrawl(project, given, seeds.good, over);
  const changes = over === "refresh" ? await watchChanges(project) : undefined;

  const crawling = runToEnd(invocation, { stages: crawlingStages(project), until: REQUIRED_STAGES });
  if (!(await keepingCatalog(project, crawling))) return false;
  const report = await makeReport(invocation, { ...outset, changes: await changes?.() });
  printReport(invocation, report);
  process.exitCode = hasTrouble(report.sites.filter(({ site }) => isAsked(site))) ? EXIT.siteTrouble : 0;
  await finishIndexing(invocation);
  return process.exitCode !== EXIT.interrupted;
}

/** Any long list of images has dead hosts, so those count only when the list gave nothing at all. */
function hasTrouble(sites: Report["sites"]): boolean {
  const hosts = sites.filter(({ onlyImages }) => onlyImages);
  const isListDead = hosts.length > 0 && hosts.every(({ trouble }) => trouble);
  return isListDead || sites.some(({ trouble, onlyImages }) => trouble && !onlyImages);
}

/** False when the user ends the watch meanwhile. */
async function rest({ terminal }: Invocation, ms: number): Promise<boolean> {
  terminal.logger.info(`The next refresh is at ${new Date(Date.now() + ms).toISOString()}. Ctrl-C ends the watch.`);
  const ended = new AbortController();
  const end = (): void => ended.abort();
  process.once("SIGINT", end).once("SIGTERM", end);
  await pause(ms, ended.signal);
  process.off("SIGINT", end).off("SIGTERM", end);
  return !ended.signal.aborted;
}
