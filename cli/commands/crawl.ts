import type { CrawlResult } from "../../operations/crawl.ts";
import { crawl, type RecrawlMode } from "../../operations/crawl.ts";
import { delay } from "../../runtime/async.ts";
import { UserError } from "../../schemas/errors.ts";
import type { Seed } from "../../schemas/records/crawl.ts";
import type { CommandContext } from "../context.ts";
import { EXIT } from "../exit.ts";
import { noteSeeds, readSeeds } from "../input/seeds.ts";
import type { Flags } from "../input/settings.ts";
import { intervalMs } from "../input/time.ts";
import { makeReport, printReport } from "../output/report.ts";
import { inWatchedProject } from "./ui.ts";

export async function crawlCommand(urls: string[], flags: Flags): Promise<void> {
  const seeds = readSeeds(urls, (flags.seeds as string[] | undefined) ?? []);
  const everyMs = typeof flags.watch === "string" ? intervalMs("--watch", flags.watch) : null;
  const refresh = flags.refresh === true || everyMs !== null;
  if (refresh && flags.retryFailed) throw new UserError("--retry-failed cannot go with --refresh or --watch");
  const recrawl = refresh ? "refresh" : flags.retryFailed ? "failed" : undefined;
  const access = seeds.good.length > 0 && recrawl !== "failed" ? "create" : "write";
  await inWatchedProject(flags, { access }, async (context) => {
    await noteSeeds(context, seeds);
    do await crawlAndReport(context, seeds.good, recrawl);
    while (everyMs !== null && (await waitForRefresh(context, everyMs)));
  });
}

export async function crawlAndReport(context: CommandContext, seeds: Seed[], recrawl?: RecrawlMode): Promise<void> {
  const onResult = (result: CrawlResult): void => {
    printReport(context, makeReport(context.project, result));
    process.exitCode = result.hasTrouble ? EXIT.siteTrouble : EXIT.ok;
  };
  await crawl(context, { seeds, recrawl, countChanges: recrawl === "refresh", onResult });
}

/** False when the user ends the watch meanwhile. */
async function waitForRefresh({ terminal }: CommandContext, ms: number): Promise<boolean> {
  terminal.logger.info(`The next refresh is at ${new Date(Date.now() + ms).toISOString()}. Ctrl-C ends the watch.`);
  const ended = new AbortController();
  const end = (): void => ended.abort();
  process.once("SIGINT", end).once("SIGTERM", end);
  await delay(ms, ended.signal);
  process.off("SIGINT", end).off("SIGTERM", end);
  return !ended.signal.aborted;
}
