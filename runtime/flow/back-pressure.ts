import type { Metrics } from "../../connectors/metrics.ts";
import type { TopicName } from "../../schemas/topics.ts";
import { Condition } from "../async.ts";
import type { Outputs } from "../processor.ts";
import { type Lag, sumOf } from "./lag.ts";

/** A sweep costs as much as many requests, so fewer than this never bring one forward. */
const LEAST_PER_SWEEP = 100;

interface Valve {
  /** The topics whose lag counts against this one. */
  downstream: Set<TopicName>;
  open: boolean;
  /** Records released so far, those of them known to be in the log, and the count at which to stop. */
  released: number;
  written: number;
  ceiling: number;
  /** The count at which a new sweep is due. */
  sweepAt: number;
}

/** A valve shuts at `maxLag`, and opens again at half of it. */
export function isShut(lag: number, maxLag: number, wasShut: boolean): boolean {
  return wasShut ? lag > maxLag / 2 : lag >= maxLag;
}

/**
 * Says how many requests the frontier may release. The lags along a request's path are added up and requests released
 * since the last sweep count too, so no processor lags by more than the mark plus what is being fetched.
 */
export class BackPressure {
  /** Rings when half of what the last sweep allowed is spent, so that the next comes before the room runs out. */
  readonly halfSpent = new Condition();
  readonly #valves = new Map<TopicName, Valve>();
  readonly #metrics: Metrics;

  constructor(paths: Map<TopicName, Set<TopicName>>, metrics: Metrics) {
    this.#metrics = metrics;
    for (const [topic, downstream] of paths) {
      this.#valves.set(topic, {
        downstream,
        open: true,
        released: 0,
        written: 0,
        ceiling: 0,
        sweepAt: Number.POSITIVE_INFINITY,
      });
    }
  }

  room(topic: TopicName): number {
    const valve = this.#valves.get(topic);
    if (!valve) return Number.POSITIVE_INFINITY;
    return valve.open ? Math.max(0, valve.ceiling - valve.released) : 0;
  }

  get isHalfSpent(): boolean {
    return [...this.#valves.values()].some(({ written, sweepAt }) => written >= sweepAt);
  }

  /** The topics that are being held back. */
  get held(): TopicName[] {
    return [...this.#valves].flatMap(([topic, { open }]) => (open ? [] : topic));
  }

  async spend(outputs: Outputs<TopicName>, writing: Promise<void>): Promise<void> {
    for (const [topic, valve] of this.#valves) valve.released += outputs[topic]?.length ?? 0;
    try {
      await writing;
    } finally {
      for (const [topic, valve] of this.#valves) valve.written += outputs[topic]?.length ?? 0;
      if (this.isHalfSpent) this.halfSpent.notifyAll();
    }
  }

  /** What a sweep that starts now is sure to see. */
  mark(): Map<TopicName, number> {
    return new Map([...this.#valves].map(([topic, { written }]) => [topic, written]));
  }

  /** Sets each valve by a sweep. */
  update(seen: Map<TopicName, number>, lags: Lag[], maxLag: number): void {
    for (const [topic, valve] of this.#valves) {
      const lag = sumOf(lags, (each) => (valve.downstream.has(each.topic) ? each.records : 0));
      valve.open = !isShut(lag, maxLag, !valve.open);
      valve.ceiling = (seen.get(topic) ?? 0) + maxLag - lag;
      valve.sweepAt = (seen.get(topic) ?? 0) + Math.max(LEAST_PER_SWEEP, (maxLag - lag) / 2);
      this.#metrics.backPressure.set({ topic }, Number(!valve.open));
    }
  }
}
