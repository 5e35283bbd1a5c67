import { type Assignment, type CommittedOffset, partitionKey } from "../../connectors/log/log.ts";
import type { TopicName } from "../../schemas/topics.ts";
import { Condition, delay } from "../async.ts";
import type { OutageRetrier } from "../outage-retry.ts";

/** The offset up to which one partition is finished, when its records finish in any order. */
export class Progress {
  /** In the order read, which a Set keeps. */
  readonly #unfinished = new Set<number>();
  #readUntil: number;

  constructor(start: number) {
    this.#readUntil = start;
  }

  read(offsets: number[], next: number): void {
    for (const offset of offsets) this.#unfinished.add(offset);
    this.#readUntil = next;
  }

  finish(offset: number): void {
    this.#unfinished.delete(offset);
  }

  /** Safe to commit: never past an unfinished record. */
  get offset(): number {
    return this.#unfinished.values().next().value ?? this.#readUntil;
  }
}

/** Each commit is a write, so they are spaced. A crash repeats at most this much finished work. */
const SPACING_MS = 50;

/** Commits the latest position of each partition as it moves. */
export class Committer<N extends TopicName> {
  readonly #claim: Assignment<N>;
  readonly #outages: OutageRetrier;
  readonly #moved = new Map<string, CommittedOffset<N>>();
  readonly #bell = new Condition();

  constructor(claim: Assignment<N>, outages: OutageRetrier) {
    this.#claim = claim;
    this.#outages = outages;
  }

  advance(position: CommittedOffset<N>): void {
    this.#moved.set(partitionKey(position), position);
    this.#bell.notifyAll();
  }

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      if (this.#moved.size === 0) await this.#bell.wait(signal);
      else await this.flush(signal).then(() => delay(SPACING_MS, signal));
    }
  }

  async flush(signal: AbortSignal): Promise<void> {
    const positions = [...this.#moved.values()];
    if (positions.length === 0) return;
    await this.#outages.retry(() => this.#claim.commit(positions), signal);
    for (const position of positions) {
      if (this.#moved.get(partitionKey(position)) === position) this.#moved.delete(partitionKey(position));
    }
  }
}
