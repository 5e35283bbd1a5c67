// The stages' lag and workers, from offsets and group membership alone, so it is the same wherever they run.

import { setTimeout as sleep } from "node:timers/promises";
import type { Project } from "../project/open.ts";
import { lagOfStages } from "../project/open.ts";
import { anythingToFetch } from "../project/site-status.ts";
import { isPaused } from "../runtime/flow/back-pressure.ts";
import type { LagSample } from "../runtime/flow/lag.ts";
import { type Lag, lagOf, sumOf } from "../runtime/flow/lag.ts";
import type { TopicClient } from "../runtime/topic-client.ts";
import type { TopicName } from "../schemas/topics.ts";
import { findStage, REQUIRED_STAGES, requestPaths } from "../topology/graph.ts";
import { lagsOf } from "../worker/lag-monitor.ts";

/** A topic of requests that back-pressure has paused, and the processor that lags most along its path. */
export interface PausedTopic {
  topic: TopicName;
  by: string;
}

export interface StageStatus {
  name: string;
  workers: number;
  lag: number;
}

/** Two crawl delays at the default rate. */
const WATCH_MS = 1000;

export async function stageStatuses(
  project: Project,
  stages = REQUIRED_STAGES,
): Promise<LagSample & { processors: StageStatus[] }> {
  const [sample, workers] = await Promise.all([lagOfStages(project, stages), project.topics.members(stages)]);
  const processors = stages.map(({ name }, at) => ({ name, workers: workers[at] ?? 0, lag: lagOf(name, sample.lags) }));
  return { ...sample, processors };
}

/** The stages that have work and no worker. The frontier can lag with nothing to fetch, as after a replay. */
export async function unattended(project: Project, processors: StageStatus[]): Promise<string[]> {
  const names = [];
  for (const { name, workers, lag } of processors) {
    if (workers === 0 && (findStage(name).schedules ? await anythingToFetch(project) : lag > 0)) names.push(name);
  }
  return names;
}

/** How many requests of each topic the frontier has ever released. */
export async function releasedSoFar(topics: TopicClient): Promise<Map<TopicName, number>> {
  const names = [...requestPaths().keys()];
  const ends = await topics.bounds(names);
  return new Map(names.map((topic) => [topic, sumOf(ends, (at) => (at.topic === topic ? at.end : 0))]));
}

/**
 * Back-pressure as any process can see it. Between `maxLag` and half of it, only the frontier's own process knows
 * whether a topic is paused. There it counts as paused if `isStill`: no request has been produced to it lately.
 */
export function pausedTopics(lags: Lag[], maxLag: number, isStill: (topic: TopicName) => boolean): PausedTopic[] {
  const awaited = lagsOf(REQUIRED_STAGES, lags).sort((a, b) => b.records - a.records);
  return [...requestPaths()].flatMap(([topic, path]) => {
    const along = awaited.filter((lag) => path.has(lag.topic));
    const lag = sumOf(along, ({ records }) => records);
    return isPaused(lag, maxLag, isStill(topic)) ? { topic, by: along[0]?.processor ?? "" } : [];
  });
}

/** For a single look. Where the lag alone does not tell, it waits to see whether requests are still produced. */
export async function pausedTopicsNow({ topics, settings }: Project, lags: Lag[]): Promise<PausedTopic[]> {
  const { maxLag } = settings.state.current;
  const certain = pausedTopics(lags, maxLag, () => false);
  if (pausedTopics(lags, maxLag, () => true).length === certain.length) return certain;
  const before = await releasedSoFar(topics);
  await sleep(WATCH_MS);
  const after = await releasedSoFar(topics);
  return pausedTopics(lags, maxLag, (topic) => before.get(topic) === after.get(topic));
}
