// Back-pressure: how many records a source may produce to each of its topics. The lags of all the stages downstream of
// a topic are added up, and each lag sample grants a budget of `maxLag` less that sum. Records produced since the
// sample count against it, so no stage lags by more than `maxLag` plus what is in flight.
import type { Metrics } from "../../connectors/metrics.ts";
import type { TopicName } from "../../schemas/topics.ts";
import { Condition } from "../async.ts";
import type { Outputs } from "../processor.ts";
import { type Lag, sumOf } from "./lag.ts";

/** A lag sample costs as much as many requests, so fewer than this never cause an early one. */
const MIN_PER_SAMPLE = 100;

interface Budget {
  /** The topics whose lag counts against this one. */
  downstream: Set<TopicName>;
  open: boolean;
  /** Records released so far, those of them known to be in the log, and the count at which to stop. */
  released: number;
  written: number;
  ceiling: number;
  /** The count at which a new sample is due. */
  sampleAt: number;
}

/** A topic is paused at `maxLag`, and resumes at half of it. */
export function isPaused(lag: number, maxLag: number, wasPaused: boolean): boolean {
  return wasPaused ? lag > maxLag / 2 : lag >= maxLag;
}

export class BackPressure {
  /** Notified when half of a budget is spent, so that the next sample comes before it runs out. */
  readonly halfSpent = new Condition();
  readonly #budgets = new Map<TopicName, Budget>();
  readonly #metrics: Metrics;

  constructor(paths: Map<TopicName, Set<TopicName>>, metrics: Metrics) {
    this.#metrics = metrics;
    for (const [topic, downstream] of paths) {
      this.#budgets.set(topic, { downstream, open: true, released: 0, written: 0, ceiling: 0, sampleAt: Infinity });
    }
  }

  room(topic: TopicName): number {
    const budget = this.#budgets.get(topic);
    if (!budget) return Number.POSITIVE_INFINITY;
    return budget.open ? Math.max(0, budget.ceiling - budget.released) : 0;
  }

  get isHalfSpent(): boolean {
    return [...this.#budgets.values()].some(({ written, sampleAt }) => written >= sampleAt);
  }

  /** The topics that are paused. */
  get held(): TopicName[] {
    return [...this.#budgets].flatMap(([topic, { open }]) => (open ? [] : topic));
  }

  async spend(outputs: Outputs<TopicName>, writing: Promise<void>): Promise<void> {
    for (const [topic, budget] of this.#budgets) budget.released += outputs[topic]?.length ?? 0;
    try {
      await writing;
    } finally {
      for (const [topic, budget] of this.#budgets) budget.written += outputs[topic]?.length ?? 0;
      if (this.isHalfSpent) this.halfSpent.notifyAll();
    }
  }

  /** The counts that a sample which starts now is sure to include. Pass them to `update` with that sample. */
  mark(): Map<TopicName, number> {
    return new Map([...this.#budgets].map(([topic, { written }]) => [topic, written]));
  }

  update(seen: Map<TopicName, number>, lags: Lag[], maxLag: number): void {
    for (const [topic, budget] of this.#budgets) {
      const lag = sumOf(lags, (each) => (budget.downstream.has(each.topic) ? each.records : 0));
      budget.open = !isPaused(lag, maxLag, !budget.open);
      budget.ceiling = (seen.get(topic) ?? 0) + maxLag - lag;
      budget.sampleAt = (seen.get(topic) ?? 0) + Math.max(MIN_PER_SAMPLE, (maxLag - lag) / 2);
      this.#metrics.backPressure.set({ topic }, Number(!budget.open));
    }
  }
}
