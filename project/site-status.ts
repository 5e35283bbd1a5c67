import { FRONTIER_VIEW, type Frontier } from "../processors/frontier/fold/view.ts";
import { isCrawling, type SiteStatus, siteStatusOf } from "../processors/frontier/status.ts";
import { sumOf } from "../runtime/flow/lag.ts";
import { FEEDBACK_TOPIC } from "../topology/index.ts";
import type { Project } from "./open.ts";

/** Every partition of the frontier, caught up, whichever process schedules it. */
async function frontiers({ topics, views }: Project): Promise<Frontier[]> {
  const partitions = await topics.bounds([FEEDBACK_TOPIC]);
  return Promise.all(
    partitions.map(async ({ topic, partition, end }) => {
      const view = await views.open(FRONTIER_VIEW, partition);
      await view.catchUp([{ topic, partition, offset: end - 1 }]);
      return view.state;
    }),
  );
}

export async function siteStatuses(project: Project): Promise<SiteStatus[]> {
  const { current } = project.settings.state;
  return (await frontiers(project))
    .flatMap((frontier) => frontier.sites().map((site) => siteStatusOf(frontier, site, current)))
    .sort((a, b) => (a.site < b.site ? -1 : 1));
}

export async function siteNames(project: Project): Promise<string[]> {
  return (await frontiers(project)).flatMap((frontier) => frontier.sites().map(({ name }) => name)).sort();
}

export async function anythingToFetch(project: Project): Promise<boolean> {
  const { current } = project.settings.state;
  return (await frontiers(project)).some((frontier) =>
    frontier.sites().some((site) => isCrawling(frontier, site, current)),
  );
}

export interface CrawlTotals {
  pages: number;
  posts: number;
  images: number;
  waiting: number;
}

export async function crawlTotals(project: Project): Promise<CrawlTotals> {
  const parts = (await frontiers(project)).map((frontier) => frontier.totals());
  const sum = (name: keyof CrawlTotals): number => sumOf(parts, (part) => part[name]);
  return { pages: sum("pages"), posts: sum("posts"), images: sum("images"), waiting: sum("waiting") };
}
