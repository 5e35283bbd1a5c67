import { partitionKey, type TopicPartition } from "../../connectors/log/log.ts";
import type { Subject } from "../../schemas/records/rejections.ts";
import type { SettingsChange } from "../../schemas/records/settings.ts";

type Begun = NonNullable<SettingsChange["replay"]>;

/**
 * Which records a processor takes under one generation. A replay of a part takes that part, and whatever the generation
 * before it had yet to do, so it can begin in the middle of a crawl or of another replay.
 */
export class Replay {
  /** Before any replay. */
  static readonly NONE = new Replay(0, { processor: "", reached: {}, part: null }, null);

  readonly generation: number;
  readonly begun: Begun;
  readonly previous: Replay | null;

  constructor(generation: number, begun: Begun, previous: Replay | null) {
    this.generation = generation;
    this.begun = begun;
    this.previous = previous;
  }

  /** The latest generation that took every record. */
  get wholeGeneration(): number {
    return this.begun.part && this.previous ? this.previous.wholeGeneration : this.generation;
  }

  /** How far the processor had come when this replay began. */
  reached(place: TopicPartition): number {
    return this.begun.reached[partitionKey(place)] ?? 0;
  }

  takes(place: TopicPartition, offset: number, subject: Subject | null): boolean {
    const { part } = this.begun;
    if (!part) return true;
    const isChosen = part.only ? this.#listed(place, offset) === offset : matchesFilter(subject, part);
    return isChosen || (offset >= this.#done(place) && !!this.previous?.takes(place, offset, subject));
  }

  /** The first offset from this one on that it might take. */
  skipTo(place: TopicPartition, offset: number): number {
    if (!this.begun.part?.only || !this.previous) return offset;
    return Math.min(this.#listed(place, offset), this.previous.skipTo(place, Math.max(offset, this.#done(place))));
  }

  /** If another replay came between the look at the offsets and this one, nothing of that one is known to be done. */
  #done(place: TopicPartition): number {
    const { part } = this.begun;
    return part && part.after === this.previous?.generation ? (part.done[partitionKey(place)] ?? 0) : 0;
  }

  /** The first listed offset from this one on. */
  #listed(place: TopicPartition, offset: number): number {
    const offsets = this.begun.part?.only?.[partitionKey(place)] ?? [];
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

export function matchesFilter(subject: Subject | null, { site, since }: ReplayFilter): boolean {
  return (site === null || subject?.site === site) && (since === null || (subject?.fetchedAt ?? 0) >= since);
}
