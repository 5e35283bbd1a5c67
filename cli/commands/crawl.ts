import { watchChanges } from "../../dataset/catalog/changes.ts";
import { keepingCatalog } from "../../dataset/catalog/summary.ts";
import { crawlingStages } from "../../operations/build-index.ts";
import { beginCrawl, type RecrawlMode } from "../../operations/crawl.ts";
import { delay } from "../../runtime/async.ts";
import { UserError } from "../../schemas/errors.ts";
import { REQUIRED_STAGES } from "../../worker/lag-monitor.ts";
import type { CommandContext } from "../context.ts";
import { runToEnd } from "../context.ts";
import { EXIT } from "../exit.ts";
import { noteSeeds, readSeeds, type SeedInput } from "../input/seeds.ts";
import type { Flags } from "../input/settings.ts";
import { intervalMs } from "../input/time.ts";
import { makeReport, printReport, type Report } from "../output/report.ts";
import { finishIndexing } from "./build-index.ts";
import { inWatchedProject } from "./ui.ts";

export async function crawl(urls: string[], flags: Flags): Promise<void> {
  const seeds = readSeeds(urls, (flags.seeds as string[] | undefined) ?? []);
  const everyMs = typeof flags.watch === "string" ? intervalMs("--watch", flags.watch) : null;
  const refresh = flags.refresh === true || everyMs !== null;
  if (refresh && flags.retryFailed) throw new UserError("--retry-failed cannot go with --refresh or --watch");
  const over = refresh ? "refresh" : flags.retryFailed ? "failed" : undefined;
  const access = seeds.good.length > 0 && over !== "failed" ? "create" : "write";
  await inWatchedProject(flags, { access }, async (context) => {
    for (let overrides = seeds; await crawlSeeds(context, overrides, over); overrides = { good: seeds.good, bad: [] }) {
      if (everyMs === null || !(await rest(context, everyMs))) return;
    }
  });
}

/** One crawl to its end. False when it was stopped before then. */
export async function crawlSeeds(context: CommandContext, seeds: SeedInput, over?: RecrawlMode): Promise<boolean> {
  const { project, overrides } = context;
  await noteSeeds(context, seeds);
  const { isAsked, ...outset } = await beginCrawl(project, overrides, seeds.good, over);
  const changes = over === "refresh" ? await watchChanges(project) : undefined;

  const crawling = runToEnd(context, { stages: crawlingStages(project), until: REQUIRED_STAGES });
  if (!(await keepingCatalog(project, crawling))) return false;
  const report = await makeReport(context, { ...outset, changes: await changes?.() });
  printReport(context, report);
  process.exitCode = hasTrouble(report.sites.filter(({ site }) => isAsked(site))) ? EXIT.siteTrouble : 0;
  await finishIndexing(context);
  return process.exitCode !== EXIT.interrupted;
}

/** Any long list of images has dead hosts, so those count only when the list gave nothing at all. */
function hasTrouble(sites: Report["sites"]): boolean {
  const hosts = sites.filter(({ onlyImages }) => onlyImages);
  const isListDead = hosts.length > 0 && hosts.every(({ trouble }) => trouble);
  return isListDead || sites.some(({ trouble, onlyImages }) => trouble && !onlyImages);
}

/** False when the user ends the watch meanwhile. */
async function rest({ terminal }: CommandContext, ms: number): Promise<boolean> {
  terminal.logger.info(`The next refresh is at ${new Date(Date.now() + ms).toISOString()}. Ctrl-C ends the watch.`);
  const ended = new AbortController();
  const end = (): void => ended.abort();
  process.once("SIGINT", end).once("SIGTERM", end);
  await delay(ms, ended.signal);
  process.off("SIGINT", end).off("SIGTERM", end);
  return !ended.signal.aborted;
}
