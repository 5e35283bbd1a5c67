import type { Project } from "../project/open.ts";
import { type SiteStatus, siteStatuses } from "../project/site-status.ts";
import { UserError } from "../schemas/errors.ts";
import type { Seed } from "../schemas/records/crawl.ts";
import type { Settings } from "../schemas/settings/index.ts";
import { siteOf } from "../schemas/url.ts";
import { addSeeds, pauseSites, requestRecrawl, resumeSites, storeSettings } from "./control.ts";

/** When a crawl began, how its sites stood then, and which of them it was asked for. */
export interface Beginning {
  at: number;
  sites: SiteStatus[];
  isAsked(site: string): boolean;
}

/** A crawl that asks what has changed, or one that only tries again what had failed. */
export type RecrawlMode = "refresh" | "failed";

export function reserveLog({ topics: { log } }: Project): void {
  if (log.reserve()) return;
  throw new UserError(
    `Another gleaner is running the processors of ${log.location}. Give it seeds with: gleaner seed URL`,
  );
}

/**
 * All that a crawl does before its processors run, whether the command, the library or the dashboard starts it. With
 * no seeds, it takes up every site of the project that is not paused.
 */
export async function beginCrawl(
  project: Project,
  overrides: Partial<Settings>,
  seeds: Seed[],
  over?: RecrawlMode,
): Promise<Beginning> {
  reserveLog(project);
  const outset = { at: Date.now(), sites: await siteStatuses(project) };
  const seeded = new Set(seeds.map(({ url }) => siteOf(url)));
  const isAsked = (site: string): boolean => seeded.size === 0 || seeded.has(site);
  if (
    seeded.size + outset.sites.length === 0 &&
    (await project.topics.bounds(["seeds"])).every(({ end }) => end === 0)
  ) {
    throw new UserError("There is nothing to crawl. Give a URL, or a file of them with --seeds.");
  }
  await storeSettings(project, overrides);
  const asked = outset.sites.map(({ site }) => site).filter(isAsked);
  if (over) await requestRecrawl(project, asked, over);
  if (over === "failed") return { ...outset, isAsked };
  // What was denied to a guest may be shown to the user.
  if (overrides.cookies || overrides.headers || overrides.proxy) await requestRecrawl(project, asked, "denied");
  const resumed = outset.sites.filter(({ site, parked }) => isAsked(site) || parked > 0).map(({ site }) => site);
  await resumeSites(project, resumed);
  const named = outset.sites.filter(({ site, paused }) => paused && seeded.has(site)).map(({ site }) => site);
  await pauseSites(project, named, false);
  await addSeeds(project, seeds);
  return { ...outset, isAsked };
}
