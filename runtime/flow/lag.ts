// Consumer lag, measured from committed and end offsets, so it is the same in every process.
import { partitionKey } from "../../connectors/log/log.ts";
import type { TopicName } from "../../schemas/topics.ts";
import type { Runtime, Stage } from "../stage.ts";

export interface Lag {
  processor: string;
  topic: TopicName;
  records: number;
}

export interface LagSample {
  lags: Lag[];
  /** Equal in two samples only if nothing was appended between them. */
  appended: number;
  /** By processor: how far it has come in each partition of its inputs, and how far each goes. */
  positions: Map<string, { offset: number; end: number }[]>;
}

/** Lag is `end − max(committed, start)`, so a processor that has never run lags by all that its input holds. */
export async function measureLag(
  stages: Stage[],
  { topics, settings }: Pick<Runtime, "topics" | "settings">,
): Promise<LagSample> {
  // Offsets first: whatever a committed record produced is then within the ends.
  const committed = await Promise.all(stages.map(({ name, inputs }) => topics.committed(name, inputs)));
  const bounds = await topics.bounds([...new Set(stages.flatMap(({ inputs }) => inputs))]);
  const positions: LagSample["positions"] = new Map();
  const lags = stages.flatMap(({ name, inputs }, at) => {
    const current = (committed[at] ?? []).filter(({ generation }) => generation >= settings.generation(name));
    const offsets = new Map(current.map((position) => [partitionKey(position), position.offset]));
    const read = bounds
      .filter(({ topic }) => inputs.includes(topic))
      .map((each) => ({ ...each, offset: Math.max(offsets.get(partitionKey(each)) ?? 0, each.start) }));
    positions.set(name, read);
    return inputs.map((topic) => ({
      processor: name,
      topic,
      records: sumOf(read, (each) => (each.topic === topic ? Math.max(0, each.end - each.offset) : 0)),
    }));
  });
  return { lags, positions, appended: sumOf(bounds, ({ end }) => end) };
}

/** One processor's lag over all its inputs. */
export function lagOf(name: string, lags: Lag[]): number {
  return sumOf(lags, ({ processor, records }) => (processor === name ? records : 0));
}

export function sumOf<T>(items: T[], amount: (item: T) => number): number {
  return items.reduce((sum, item) => sum + amount(item), 0);
}

/**
 * Returns a check to call with each new sample. It passes once the records that the first stage's inputs held have gone
 * through all the stages in turn. Unlike a lag of zero, that comes even while a crawl goes on adding records.
 */
export function barrier(stages: Stage[]): (sample: LagSample) => boolean {
  const left = [...stages];
  let ends: number[] | null = null;
  return ({ positions }) => {
    for (let stage = left[0]; stage; stage = left[0]) {
      const now = positions.get(stage.name) ?? [];
      ends ??= now.map(({ end }) => end);
      if (now.some(({ offset }, at) => offset < (ends?.[at] ?? 0))) return false;
      left.shift();
      ends = null;
    }
    return true;
  };
}
