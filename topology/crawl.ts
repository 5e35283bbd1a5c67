import { UserError } from "../schemas/errors.ts";
import type { Seed } from "../schemas/records/crawl.ts";
import type { Settings } from "../schemas/settings/index.ts";
import { siteOf } from "../schemas/url.ts";
import type { Project } from "./project.ts";
import { type Standing, standings } from "./sites.ts";
import { addSeeds, passOver, pauseSites, resumeSites, storeSettings } from "./steering.ts";

/** When a crawl began, how its sites stood then, and which of them it was asked for. */
export interface Beginning {
  at: number;
  sites: Standing[];
  isAsked(site: string): boolean;
}

/** A crawl that asks what has changed, or one that only tries again what had failed. */
export type Over = "refresh" | "failed";

export function reserveLog({ journal: { log } }: Project): void {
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
  given: Partial<Settings>,
  seeds: Seed[],
  over?: Over,
): Promise<Beginning> {
  reserveLog(project);
  const outset = { at: Date.now(), sites: await standings(project) };
  const seeded = new Set(seeds.map(({ url }) => siteOf(url)));
  const isAsked = (site: string): boolean => seeded.size === 0 || seeded.has(site);
  if (
    seeded.size + outset.sites.length === 0 &&
    (await project.journal.bounds(["seeds"])).every(({ end }) => end === 0)
  ) {
    throw new UserError("There is nothing to crawl. Give a URL, or a file of them with --seeds.");
  }
  await storeSettings(project, given);
  const asked = outset.sites.map(({ site }) => site).filter(isAsked);
  if (over) await passOver(project, asked, over);
  if (over === "failed") return { ...outset, isAsked };
  // What was denied to a guest may be shown to the user.
  if (given.cookies || given.headers || given.proxy) await passOver(project, asked, "denied");
  const resumed = outset.sites.filter(({ site, parked }) => isAsked(site) || parked > 0).map(({ site }) => site);
  await resumeSites(project, resumed);
  const named = outset.sites.filter(({ site, paused }) => paused && seeded.has(site)).map(({ site }) => site);
  await pauseSites(project, named, false);
  await addSeeds(project, seeds);
  return { ...outset, isAsked };
}
