import { pausedTopics, releasedSoFar, stageStatuses } from "../operations/status.ts";
import type { Project } from "../project/open.ts";
import { lagOf, sumOf } from "../runtime/flow/lag.ts";
import type { TopicName } from "../schemas/topics.ts";
import { STAGES } from "../topology/graph.ts";
import { FEEDBACK_TOPIC } from "../topology/index.ts";
import type { Flow } from "./api.ts";

/** A rate is that of about this long. */
const WINDOW_MS = 6000;

interface Sample {
  at: number;
  /** By stage. */
  done: number[];
  released: Map<TopicName, number>;
}

/** Returns a function that gives each stage's lag, workers and recent rate. */
export function flowMeter(project: Project): () => Promise<Flow> {
  const { topics, settings } = project;
  let history: Sample[] = [];

  return async () => {
    await settings.catchUp();
    const [released, { lags, positions, processors }] = await Promise.all([
      releasedSoFar(topics),
      stageStatuses(project, STAGES),
    ]);
    const done = STAGES.map(({ name }) => sumOf(positions.get(name) ?? [], ({ offset }) => offset));
    const now = { at: Date.now(), done, released };
    const earlier = history.filter(({ at }) => now.at - at < WINDOW_MS);
    history = [...earlier, now];
    const [first = now] = earlier;
    const seconds = Math.max(0.5, (now.at - first.at) / 1000);
    const isStill = (topic: TopicName): boolean => earlier.at(-1)?.released.get(topic) === now.released.get(topic);
    return {
      feedback: FEEDBACK_TOPIC,
      held: pausedTopics(lags, settings.state.current.maxLag, isStill),
      stages: STAGES.map(({ name, inputs, outputs, background, replayable }, at) => ({
        name,
        inputs,
        outputs,
        background: background === true,
        replayable: replayable === true,
        workers: processors[at]?.workers ?? 0,
        lag: lagOf(name, lags),
        done: now.done[at] ?? 0,
        rate: Math.max(0, (now.done[at] ?? 0) - (first.done[at] ?? 0)) / seconds,
      })),
    };
  };
}
