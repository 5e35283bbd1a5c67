import { type Lag, lagOf, sweep, total } from "../runtime/lag.ts";
import type { TopicName } from "../schemas/topics.ts";
import { TOPOLOGY } from "../topology/index.ts";
import type { Project } from "../topology/project.ts";
import { REQUIRED_STAGES, requestPaths } from "../topology/watch.ts";
import type { Flow } from "./api.ts";

/** A rate is that of about this long. */
const WINDOW_MS = 6000;

interface Sample {
  at: number;
  /** By stage. */
  done: number[];
  released: Map<TopicName, number>;
}

/** Reads the graph's state from offsets alone, so it is the same wherever the processors run. */
export function flowMeter({ journal, settings }: Project): () => Promise<Flow> {
  const { stages, feedback } = TOPOLOGY;
  const paths = requestPaths();
  let history: Sample[] = [];

  async function sample(): Promise<Sample> {
    const committed = await Promise.all(stages.map(({ name, inputs }) => journal.committed(name, inputs)));
    const ends = await journal.bounds([...paths.keys()]);
    const endOf = (topic: TopicName): number => total(ends, (place) => (place.topic === topic ? place.end : 0));
    return {
      at: Date.now(),
      done: stages.map(({ name }, at) =>
        total(committed[at] ?? [], ({ offset, generation }) =>
          generation < settings.state.generation(name) ? 0 : offset,
        ),
      ),
      released: new Map([...paths.keys()].map((topic) => [topic, endOf(topic)])),
    };
  }

  /** A valve shuts at the mark and opens at half of it. In between, it is shut if nothing has come through. */
  function held(lags: Lag[], now: Sample, before: Sample | undefined): Flow["held"] {
    const { maxLag } = settings.state.current;
    const awaited = lags.filter(({ processor }) => REQUIRED_STAGES.some(({ name }) => name === processor));
    return [...paths].flatMap(([topic, path]) => {
      const along = awaited.filter((lag) => path.has(lag.topic)).sort((a, b) => b.records - a.records);
      const lag = total(along, ({ records }) => records);
      const isStill = before?.released.get(topic) === now.released.get(topic);
      return lag >= maxLag || (lag > maxLag / 2 && isStill) ? { topic, by: along[0]?.processor ?? "" } : [];
    });
  }

  return async () => {
    await settings.catchUp();
    const [now, { lags }, workers] = await Promise.all([
      sample(),
      sweep(stages, { journal, settings: settings.state }),
      journal.log.members(stages.map(({ name }) => journal.name(name))),
    ]);
    const earlier = history.filter(({ at }) => now.at - at < WINDOW_MS);
    history = [...earlier, now];
    const [first = now] = earlier;
    const seconds = Math.max(0.5, (now.at - first.at) / 1000);
    return {
      feedback,
      held: held(lags, now, earlier.at(-1)),
      stages: stages.map(({ name, inputs, outputs, background, replayable }, at) => ({
        name,
        inputs,
        outputs,
        background: background === true,
        replayable: replayable === true,
        workers: workers[at] ?? 0,
        lag: lagOf(name, lags),
        done: now.done[at] ?? 0,
        rate: Math.max(0, (now.done[at] ?? 0) - (first.done[at] ?? 0)) / seconds,
      })),
    };
  };
}
