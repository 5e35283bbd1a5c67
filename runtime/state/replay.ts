// Which records a processor takes under one replay generation. A full replay takes all of them. A partial replay takes
// those that match its filter, and whatever the generation before had not yet done, so it can begin in the middle of a
// crawl or of another replay.
import { partitionKey, type TopicPartition } from "../../connectors/log/log.ts";
import type { Subject } from "../../schemas/records/rejections.ts";
import type { SettingsChange } from "../../schemas/records/settings.ts";

/** The record on `settings` that began it. */
type ReplayRecord = NonNullable<SettingsChange["replay"]>;

export class Replay {
  /** Before any replay. */
  static readonly NONE = new Replay(0, { processor: "", reached: {}, part: null }, null);

  readonly generation: number;
  readonly record: ReplayRecord;
  readonly previous: Replay | null;

  constructor(generation: number, record: ReplayRecord, previous: Replay | null) {
    this.generation = generation;
    this.record = record;
    this.previous = previous;
  }

  /** The latest generation that took every record. */
  get wholeGeneration(): number {
    return this.record.part && this.previous ? this.previous.wholeGeneration : this.generation;
  }

  /** How far the processor had come when this replay began. */
  reached(at: TopicPartition): number {
    return this.record.reached[partitionKey(at)] ?? 0;
  }

  takes(at: TopicPartition, offset: number, subject: Subject | null): boolean {
    const { part } = this.record;
    if (!part) return true;
    const isChosen = part.only ? this.#listed(at, offset) === offset : matchesFilter(subject, part);
    return isChosen || (offset >= this.#done(at) && !!this.previous?.takes(at, offset, subject));
  }

  /** The first offset from this one on that it might take. */
  skipTo(at: TopicPartition, offset: number): number {
    if (!this.record.part?.only || !this.previous) return offset;
    return Math.min(this.#listed(at, offset), this.previous.skipTo(at, Math.max(offset, this.#done(at))));
  }

  /** How far the generation before had come. It is 0 if yet another replay began after those offsets were read. */
  #done(at: TopicPartition): number {
    const { part } = this.record;
    return part && part.after === this.previous?.generation ? (part.done[partitionKey(at)] ?? 0) : 0;
  }

  /** The first listed offset from this one on. */
  #listed(at: TopicPartition, offset: number): number {
    const offsets = this.record.part?.only?.[partitionKey(at)] ?? [];
    let [low, high] = [0, offsets.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((offsets[middle] as number) < offset) low = middle + 1;
      else high = middle;
    }
    return offsets[low] ?? Number.POSITIVE_INFINITY;
  }
}

/** What `--site` and `--since` choose. Null leaves a side open. */
export interface ReplayFilter {
  site: string | null;
  since: number | null;
}

export const EVERYTHING: ReplayFilter = { site: null, since: null };

export function matchesFilter(
  subject: Pick<Subject, "site" | "fetchedAt"> | null,
  { site, since }: ReplayFilter,
): boolean {
  return (site === null || subject?.site === site) && (since === null || (subject?.fetchedAt ?? 0) >= since);
}
