import type { CommittedOffset, TopicPartition } from "../../connectors/log/log.ts";
import type { TopicName } from "../../schemas/topics.ts";
import { Condition } from "../async.ts";
import type { Runtime } from "../stage.ts";
import type { Replay } from "../state/replay.ts";
import type { Committer } from "./offsets.ts";
import { Progress } from "./offsets.ts";
import type { Received } from "./record-handler.ts";

/** Reading rests while this much is waiting, which is what keeps memory flat behind a slow processor. */
const WAITING_RECORDS = 1024;
const WAITING_BYTES = 4 * 1024 * 1024;

export interface Waiting<N extends TopicName> extends Received<N> {
  arrivedAt: number;
  /** Lets the partition's offset move past this record. */
  finish(): void;
  /** For a lease, the offset moves here already, and `finish` moves only the mark of what is still open. */
  begin(): void;
}

interface Filling {
  position: CommittedOffset | undefined;
  replay: Replay;
  leases: boolean;
}

/** The records that a stage has read from its partitions and not yet started on. */
export class Inbox<N extends TopicName> {
  /** Rings when records arrive or are taken. */
  readonly bell = new Condition();
  readonly #runtime: Runtime;
  readonly #committer: Committer<N>;
  readonly #waiting: Waiting<N>[] = [];
  #bytes = 0;

  constructor(runtime: Runtime, committer: Committer<N>) {
    this.#runtime = runtime;
    this.#committer = committer;
  }

  /** How long until a batch should be launched: 0 when one is full, and for ever when nothing waits. */
  readyIn({ size, waitMs }: { size: number; waitMs: number }): number {
    const first = this.#waiting[0];
    if (!first) return Number.POSITIVE_INFINITY;
    return this.#waiting.length >= size || this.#isFull ? 0 : first.arrivedAt + waitMs - performance.now();
  }

  take(count: number): Waiting<N>[] {
    const taken = this.#waiting.splice(0, count);
    for (const { bytes } of taken) this.#bytes -= bytes.length;
    this.bell.notifyAll();
    return taken;
  }

  /** Reads one partition, from where its last owner left off, until the signal aborts. */
  async fill(place: TopicPartition<N>, { position, replay, leases }: Filling, signal: AbortSignal): Promise<void> {
    const reader = this.#runtime.topics.reader(place);
    signal.addEventListener("abort", reader.close);
    const { offset: committed = 0, open } = position ?? {};
    const takeover = open === undefined ? undefined : { at: Date.now(), until: committed };
    const start = open ?? committed;
    const [begun, finished] = [new Progress(start), new Progress(start)];
    let reported = `${committed}:${start}`;
    const report = (): void => {
      const offset = leases ? Math.max(begun.offset, committed) : finished.offset;
      if (reported === `${offset}:${finished.offset}`) return;
      reported = `${offset}:${finished.offset}`;
      const { generation } = replay;
      this.#committer.advance({ ...place, offset, generation, ...(leases && { open: finished.offset }) });
    };
    try {
      for (let from = start; !signal.aborted; ) {
        if (this.#isFull) {
          await this.bell.wait(signal);
          continue;
        }
        from = replay.skipTo(place, from);
        for (const progress of [begun, finished]) progress.read([], from);
        report();
        const { records, next } = await this.#runtime.outages.retry(() => reader.read(from), signal);
        from = next;
        const offsets = records.map(({ offset }) => offset);
        for (const progress of [begun, finished]) progress.read(offsets, next);
        const arrivedAt = performance.now();
        for (const { offset, value: bytes } of records) {
          const passing = (progress: Progress) => (): void => {
            progress.finish(offset);
            report();
          };
          this.#waiting.push({
            ...place,
            offset,
            bytes,
            takeover,
            arrivedAt,
            begin: passing(begun),
            finish: passing(finished),
          });
          this.#bytes += bytes.length;
        }
        report();
        if (records.length > 0) this.bell.notifyAll();
      }
    } finally {
      reader.close();
    }
  }

  get #isFull(): boolean {
    return this.#waiting.length >= WAITING_RECORDS || this.#bytes >= WAITING_BYTES;
  }
}
