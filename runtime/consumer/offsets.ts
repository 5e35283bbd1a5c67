// Offsets: which one is safe to commit while records finish in any order, and the loop that commits it.
import type { TopicPartition } from "../../connectors/log/log.ts";
import { type Assignment, type CommittedOffset, partitionKey } from "../../connectors/log/log.ts";
import type { TopicName } from "../../schemas/topics.ts";
import { Condition, delay } from "../async.ts";
import type { OutageRetrier } from "../outage-retry.ts";

/** Each commit is a write, so they are spaced. A crash repeats at most this much finished work. */
const SPACING_MS = 50;

/** Follows the records of one partition, and says what to commit for it. */
export interface OffsetTracker {
  /** The offset from which to read. */
  readonly start: number;
  read(offsets: number[], next: number): void;
  started?(offset: number): void;
  /** `isStopping` when the partition was revoked, or the process told to stop, while the record was in flight. */
  finished(offset: number, isStopping: boolean): void;
  toCommit(): Pick<CommittedOffset, "offset" | "open">;
}

/** How a processor's records are retried and committed. */
export interface DeliveryPolicy {
  /** Calls of `process` on a record alone, before it becomes a dead letter. */
  tries: number;
  /** Whether the runner counts crashes against a record's offset, to find poison pills. */
  countsCrashes: boolean;
  /** Called for each partition of each assignment, with what its last owner committed. */
  track(partition: TopicPartition, committed: CommittedOffset | undefined): OffsetTracker;
}

export const AT_LEAST_ONCE: DeliveryPolicy = {
  tries: 3,
  countsCrashes: true,
  track: (_, committed) => new ContiguousOffsets(committed?.offset ?? 0),
};

/** Commits up to the first unfinished record. */
export class ContiguousOffsets implements OffsetTracker {
  readonly start: number;
  /** In the order read, which a Set keeps. */
  readonly #unfinished = new Set<number>();
  #readUntil: number;

  constructor(start: number) {
    this.start = start;
    this.#readUntil = start;
  }

  read(offsets: number[], next: number): void {
    for (const offset of offsets) this.#unfinished.add(offset);
    this.#readUntil = next;
  }

  finished(offset: number): void {
    this.#unfinished.delete(offset);
  }

  toCommit(): { offset: number } {
    return { offset: this.#unfinished.values().next().value ?? this.#readUntil };
  }
}

/** Commits the latest offset of each partition, in the background. */
export class Committer<N extends TopicName> {
  readonly #assignment: Assignment<N>;
  readonly #outages: OutageRetrier;
  readonly #moved = new Map<string, CommittedOffset<N>>();
  readonly #changed = new Condition();

  constructor(assignment: Assignment<N>, outages: OutageRetrier) {
    this.#assignment = assignment;
    this.#outages = outages;
  }

  advance(position: CommittedOffset<N>): void {
    this.#moved.set(partitionKey(position), position);
    this.#changed.notifyAll();
  }

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      if (this.#moved.size === 0) await this.#changed.wait(signal);
      else await this.flush(signal).then(() => delay(SPACING_MS, signal));
    }
  }

  async flush(signal: AbortSignal): Promise<void> {
    const positions = [...this.#moved.values()];
    if (positions.length === 0) return;
    await this.#outages.retry(() => this.#assignment.commit(positions), signal);
    for (const position of positions) {
      if (this.#moved.get(partitionKey(position)) === position) this.#moved.delete(partitionKey(position));
    }
  }
}

/** Returns a function to call whenever the tracker may have moved. It passes each change on to the committer. */
export function committing<N extends TopicName>(
  tracker: OffsetTracker,
  at: TopicPartition<N> & { generation: number },
  committer: Committer<N>,
): () => void {
  let last = tracker.toCommit();
  return () => {
    const now = tracker.toCommit();
    if (now.offset !== last.offset || now.open !== last.open) committer.advance({ ...at, ...now });
    last = now;
  };
}
