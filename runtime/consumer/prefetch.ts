// Reads a stage's partitions ahead of its processor into one bounded buffer, from which the runner takes batches.
import type { TopicPartition } from "../../connectors/log/log.ts";
import type { TopicName } from "../../schemas/topics.ts";
import { Condition } from "../async.ts";
import type { Runtime } from "../stage.ts";
import type { Replay } from "../state/replay.ts";
import type { OffsetTracker } from "./offsets.ts";

/** Reading pauses while this much is buffered, which keeps memory flat behind a slow processor. */
const MAX_RECORDS = 1024;
const MAX_BYTES = 4 * 1024 * 1024;

export interface AssignedPartition<N extends TopicName> {
  partition: TopicPartition<N>;
  offsets: OffsetTracker;
  /** Call it after each change of `offsets`. */
  commit(): void;
}

/** A record as read, before decoding. */
export interface RawRecord<N extends TopicName> {
  from: AssignedPartition<N>;
  offset: number;
  bytes: Buffer;
  arrivedAt: number;
}

export class PrefetchBuffer<N extends TopicName> {
  /** Notified when records arrive or are taken. */
  readonly changed = new Condition();
  readonly #runtime: Runtime;
  readonly #records: RawRecord<N>[] = [];
  #bytes = 0;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** The time until a batch is due: 0 when one is full, and infinite when the buffer is empty. */
  readyIn({ size, waitMs }: { size: number; waitMs: number }): number {
    const first = this.#records[0];
    if (!first) return Number.POSITIVE_INFINITY;
    return this.#records.length >= size || this.#isFull ? 0 : first.arrivedAt + waitMs - performance.now();
  }

  take(count: number): RawRecord<N>[] {
    const taken = this.#records.splice(0, count);
    for (const { bytes } of taken) this.#bytes -= bytes.length;
    this.changed.notifyAll();
    return taken;
  }

  /** Reads one partition until the signal aborts. It seeks past the offsets that the replay cannot want. */
  async fill(from: AssignedPartition<N>, replay: Replay, signal: AbortSignal): Promise<void> {
    const { partition, offsets, commit } = from;
    const reader = this.#runtime.topics.reader(partition);
    signal.addEventListener("abort", reader.close);
    try {
      for (let position = offsets.start; !signal.aborted; ) {
        if (this.#isFull) {
          await this.changed.wait(signal);
          continue;
        }
        position = replay.skipTo(partition, position);
        offsets.read([], position);
        commit();
        const { records, next } = await this.#runtime.outages.retry(() => reader.read(position), signal);
        position = next;
        const read = records.map(({ offset }) => offset);
        offsets.read(read, next);
        commit();
        const arrivedAt = performance.now();
        for (const { offset, value: bytes } of records) {
          this.#records.push({ from, offset, bytes, arrivedAt });
          this.#bytes += bytes.length;
        }
        if (records.length > 0) this.changed.notifyAll();
      }
    } finally {
      reader.close();
    }
  }

  get #isFull(): boolean {
    return this.#records.length >= MAX_RECORDS || this.#bytes >= MAX_BYTES;
  }
}
