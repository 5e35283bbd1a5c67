import { isShut } from "../runtime/back-pressure.ts";
import type { Journal } from "../runtime/journal.ts";
import { type Lag, lagOf, total } from "../runtime/lag.ts";
import type { TopicName } from "../schemas/topics.ts";
import type { Project } from "./project.ts";
import { anythingToFetch } from "./sites.ts";
import { lagsOf, REQUIRED_STAGES, requestPaths } from "./watch.ts";

/** A kind of request that back-pressure holds, and the processor that lags most along its path. */
export interface Hold {
  topic: TopicName;
  by: string;
}

/** How many requests of each kind the frontier has ever released. */
export async function releasedSoFar(journal: Journal): Promise<Map<TopicName, number>> {
  const topics = [...requestPaths().keys()];
  const ends = await journal.bounds(topics);
  return new Map(topics.map((topic) => [topic, total(ends, (place) => (place.topic === topic ? place.end : 0))]));
}

/**
 * Back-pressure as any process can see it. Only the frontier's own knows how a valve stands between the marks, so there
 * it counts as shut if `isStill`: nothing has come through it lately.
 */
export function holdsOf(lags: Lag[], maxLag: number, isStill: (topic: TopicName) => boolean): Hold[] {
  const awaited = lagsOf(REQUIRED_STAGES, lags).sort((a, b) => b.records - a.records);
  return [...requestPaths()].flatMap(([topic, path]) => {
    const along = awaited.filter((lag) => path.has(lag.topic));
    const lag = total(along, ({ records }) => records);
    return isShut(lag, maxLag, isStill(topic)) ? { topic, by: along[0]?.processor ?? "" } : [];
  });
}

/**
 * The processors that have work and no worker. The frontier's work is what it has to fetch, whatever its lag: a replay
 * leaves it events that ask for nothing. `workers` goes with `REQUIRED_STAGES`.
 */
export async function unattended(project: Project, lags: Lag[], workers: number[]): Promise<string[]> {
  const names = [];
  for (const [at, { name, schedules }] of REQUIRED_STAGES.entries()) {
    if (!workers[at] && (schedules ? await anythingToFetch(project) : lagOf(name, lags) > 0)) names.push(name);
  }
  return names;
}
