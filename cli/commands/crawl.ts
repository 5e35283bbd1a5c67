import { UserError } from "../../schemas/errors.ts";
import { siteOf } from "../../schemas/url.ts";
import { standings } from "../../topology/sites.ts";
import { resumeSites, storeSettings } from "../../topology/steering.ts";
import { REQUIRED_STAGES } from "../../topology/watch.ts";
import { EXIT } from "../failure.ts";
import type { Flags } from "../given.ts";
import { type Invocation, inProject } from "../invocation.ts";
import { makeReport, printReport } from "../report.ts";
import { reserveLog, runUntilStopped } from "../running.ts";
import { type GivenSeeds, plantSeeds, readSeeds } from "../seeds.ts";

export async function crawl(urls: string[], flags: Flags): Promise<void> {
  const seeds = readSeeds(urls, (flags.seeds as string[] | undefined) ?? []);
  await inProject(flags, { access: seeds.good.length > 0 ? "create" : "write" }, (invocation) =>
    crawlSeeds(invocation, seeds),
  );
}

/** With no seeds, it takes up every site of the project. */
export async function crawlSeeds(invocation: Invocation, seeds: GivenSeeds): Promise<void> {
  const { project, given } = invocation;
  reserveLog(project);
  const outset = { at: Date.now(), sites: await standings(project) };
  const seeded = new Set(seeds.good.map(({ url }) => siteOf(url)));
  const isAsked = (site: string): boolean => seeded.size === 0 || seeded.has(site);
  if (
    seeded.size + outset.sites.length === 0 &&
    (await project.journal.bounds(["seeds"])).every(({ end }) => end === 0)
  ) {
    throw new UserError("There is nothing to crawl. Give a URL, or a file of them with --seeds.");
  }
  await storeSettings(project, given);
  const resumed = outset.sites.filter(({ site, parked }) => isAsked(site) || parked > 0).map(({ site }) => site);
  await resumeSites(project, resumed);
  await plantSeeds(invocation, seeds);

  const ending = await runUntilStopped(invocation, { stages: REQUIRED_STAGES, until: REQUIRED_STAGES });
  if (ending === "stopped") {
    process.exitCode = EXIT.interrupted;
    return;
  }
  const report = await makeReport(invocation, outset);
  printReport(invocation, report);
  if (report.sites.some(({ site, trouble }) => trouble && isAsked(site))) process.exitCode = EXIT.siteTrouble;
}
