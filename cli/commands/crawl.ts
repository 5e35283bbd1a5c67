import { beginCrawl } from "../../topology/crawl.ts";
import { crawlingStages } from "../../topology/indexing.ts";
import { REQUIRED_STAGES } from "../../topology/watch.ts";
import { EXIT } from "../failure.ts";
import type { Flags } from "../given.ts";
import type { Invocation } from "../invocation.ts";
import { makeReport, printReport } from "../report.ts";
import { runUntilStopped } from "../running.ts";
import { type GivenSeeds, readSeeds, rejectSeeds } from "../seeds.ts";
import { finishIndexing } from "./index.ts";
import { inWatchedProject } from "./ui.ts";

export async function crawl(urls: string[], flags: Flags): Promise<void> {
  const seeds = readSeeds(urls, (flags.seeds as string[] | undefined) ?? []);
  await inWatchedProject(flags, { access: seeds.good.length > 0 ? "create" : "write" }, (invocation) =>
    crawlSeeds(invocation, seeds),
  );
}

export async function crawlSeeds(invocation: Invocation, seeds: GivenSeeds): Promise<void> {
  const { project, given } = invocation;
  const { isAsked, ...outset } = await beginCrawl(project, given, seeds.good);
  await rejectSeeds(invocation, seeds);

  const ending = await runUntilStopped(invocation, { stages: crawlingStages(project), until: REQUIRED_STAGES });
  if (ending === "stopped") {
    process.exitCode = EXIT.interrupted;
    return;
  }
  const report = await makeReport(invocation, outset);
  printReport(invocation, report);
  if (report.sites.some(({ site, trouble }) => trouble && isAsked(site))) process.exitCode = EXIT.siteTrouble;
  await finishIndexing(invocation);
}
