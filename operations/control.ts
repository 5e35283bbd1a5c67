// What an operator tells the frontier: seeds, recrawls, resuming and pausing. Each is a record in the log.
import type { Project } from "../project/open.ts";
import { trustSites } from "../project/settings.ts";
import { crawlEvent, type Recrawl, type Seed } from "../schemas/records/crawl.ts";
import { redact } from "../schemas/topics.ts";
import { siteOf } from "../schemas/url.ts";

const SEEDS_PER_APPEND = 5000;

/** Seeds from the operator, whose sites may therefore have private addresses. The URLs must be clean. */
export async function addSeeds(project: Project, given: Seed[]): Promise<void> {
  const seeds = given.filter((seed) => {
    const isErased = !redact("seeds", seed, project.topics.erasures);
    if (isErased) project.logger.warn(`The seed ${seed.url} is left out: it or its site was erased by gleaner forget.`);
    return !isErased;
  });
  for (let at = 0; at < seeds.length; at += SEEDS_PER_APPEND) {
    const some = seeds.slice(at, at + SEEDS_PER_APPEND);
    await trustSites(
      project,
      some.map(({ url }) => siteOf(url)),
    );
    await project.topics.append({ seeds: some });
  }
}

/** Seeds that are trusted no more than any other producer's, so they grant no access to a private address. */
export async function addUntrustedSeeds(project: Project, seeds: Seed[]): Promise<void> {
  await pauseSites(project, [...new Set(seeds.map(({ url }) => siteOf(url)))], false);
  await project.topics.append({ seeds });
}

/** Has the frontier make some URLs of the sites due again. */
export async function requestRecrawl({ topics }: Project, sites: string[], over: Recrawl["over"]): Promise<void> {
  await topics.append({ "crawl-events": sites.map((site) => crawlEvent(site, { pass: { over, at: Date.now() } })) });
}

/** Queues what a replay has parked and what had failed. */
export async function resumeSites({ topics }: Project, sites: string[]): Promise<void> {
  await topics.append({ "crawl-events": sites.map((site) => crawlEvent(site, { resumedAt: Date.now() })) });
}

/** A paused site gets no further request, and a crawl does not wait for it. */
export async function pauseSites({ topics }: Project, sites: string[], paused: boolean): Promise<void> {
  await topics.append({ "crawl-events": sites.map((site) => crawlEvent(site, { paused })) });
}
