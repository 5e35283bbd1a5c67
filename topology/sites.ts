import { isCrawling, type Standing, standingOf } from "../processors/frontier/standing.ts";
import { FRONTIER_VIEW, type Frontier } from "../processors/frontier/view.ts";
import { total } from "../runtime/lag.ts";
import { TOPOLOGY } from "./index.ts";
import type { Project } from "./project.ts";

export type { Standing };

/** Every partition of the frontier, caught up, whichever process schedules it. */
async function frontiers({ journal, views }: Project): Promise<Frontier[]> {
  const partitions = await journal.bounds([TOPOLOGY.feedback]);
  return Promise.all(
    partitions.map(async ({ topic, partition, end }) => {
      const view = await views.open(FRONTIER_VIEW, partition);
      await view.catchUp([{ topic, partition, offset: end - 1 }]);
      return view.state;
    }),
  );
}

export async function standings(project: Project): Promise<Standing[]> {
  const { current } = project.settings.state;
  return (await frontiers(project))
    .flatMap((frontier) => frontier.sites().map((site) => standingOf(frontier, site, current)))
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

export interface Totals {
  pages: number;
  posts: number;
  images: number;
  waiting: number;
}

export async function totals(project: Project): Promise<Totals> {
  const parts = (await frontiers(project)).map((frontier) => frontier.totals());
  const sum = (name: keyof Totals): number => total(parts, (part) => part[name]);
  return { pages: sum("pages"), posts: sum("posts"), images: sum("images"), waiting: sum("waiting") };
}
