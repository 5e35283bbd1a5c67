import type { Project } from "../project/open.ts";
import { anythingToFetch } from "../project/site-status.ts";
import { isShut } from "../runtime/flow/back-pressure.ts";
import { type Lag, lagOf, sumOf } from "../runtime/flow/lag.ts";
import type { TopicClient } from "../runtime/topic-client.ts";
import type { TopicName } from "../schemas/topics.ts";
import { lagsOf, REQUIRED_STAGES, requestPaths } from "../worker/lag-monitor.ts";

/** A kind of request that back-pressure holds, and the processor that lags most along its path. */
export interface PausedTopic {
  topic: TopicName;
  by: string;
}

/** How many requests of each kind the frontier has ever released. */
export async function releasedSoFar(topics: TopicClient): Promise<Map<TopicName, number>> {
  const names = [...requestPaths().keys()];
  const ends = await topics.bounds(names);
  return new Map(names.map((topic) => [topic, sumOf(ends, (place) => (place.topic === topic ? place.end : 0))]));
}

/**
 * Back-pressure as any process can see it. Only the frontier's own knows how a valve stands between the marks, so there
 * it counts as shut if `isStill`: nothing has come through it lately.
 */
export function pausedTopics(lags: Lag[], maxLag: number, isStill: (topic: TopicName) => boolean): PausedTopic[] {
  const awaited = lagsOf(REQUIRED_STAGES, lags).sort((a, b) => b.records - a.records);
  return [...requestPaths()].flatMap(([topic, path]) => {
    const along = awaited.filter((lag) => path.has(lag.topic));
    const lag = sumOf(along, ({ records }) => records);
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
