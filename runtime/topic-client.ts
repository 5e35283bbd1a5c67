import type {
  Assignment,
  Bounds,
  CommittedOffset,
  Log,
  Message,
  Reader,
  TopicPartition,
} from "../connectors/log/log.ts";
import type { Codec } from "../schemas/codec.ts";
import { Erasures } from "../schemas/erasures.ts";
import { type Framing, singleObjectFraming } from "../schemas/framing.ts";
import { type RecordOf, type TopicName, topicNamed } from "../schemas/topics.ts";
import type { Entry, Outputs } from "./processor.ts";

/** One project's part of a log: topics and groups by their short names, and records as values rather than bytes. */
export class TopicClient {
  readonly log: Log;
  readonly prefix: string;
  readonly framing: Framing;
  /** Those of the project's settings. Whatever reads or writes records applies them. */
  erasures = new Erasures();

  constructor(log: Log, prefix: string, framing: Framing = singleObjectFraming()) {
    this.framing = framing;
    this.log = log;
    this.prefix = prefix;
  }

  /** The full name of a topic or a group. */
  name(short: string): string {
    return `${this.prefix}.${short}`;
  }

  codec<N extends TopicName>(topic: N): Codec<RecordOf<N>> {
    return this.framing.codec(topic);
  }

  encode<N extends TopicName>(topic: N, values: RecordOf<N>[]): Message[] {
    const [name, codec, definition] = [this.name(topic), this.codec(topic), topicNamed(topic)];
    return values.map((value) => ({ topic: name, key: definition.key(value), value: codec.encode(value) }));
  }

  /** Appends topic by topic, each durable before the next. */
  async append(outputs: Outputs<TopicName>): Promise<void> {
    for (const [topic, values] of Object.entries(outputs) as [TopicName, RecordOf<TopicName>[]][]) {
      if (values.length === 0) continue;
      await this.framing.beforeWriting([topic]);
      await this.log.append(this.encode(topic, values));
    }
  }

  /** The topic's codec is ready for whatever it gives. */
  reader(place: TopicPartition<TopicName>): Reader {
    const reader = this.log.reader(this.#lengthen(place));
    return {
      read: async (offset) => {
        const read = await reader.read(offset);
        await this.framing.beforeReading(
          place.topic,
          read.records.map(({ value }) => value),
        );
        return read;
      },
      close: reader.close,
    };
  }

  async bounds<N extends TopicName>(topics: N[]): Promise<Bounds<N>[]> {
    return this.#shorten(await this.log.bounds(this.#names(topics)), topics);
  }

  async committed<N extends TopicName>(group: string, topics: N[]): Promise<CommittedOffset<N>[]> {
    return this.#shorten(await this.log.committed(this.name(group), this.#names(topics)), topics);
  }

  /** How many workers each group has now. */
  members(groups: { name: string }[]): Promise<number[]> {
    return this.log.members(groups.map(({ name }) => this.name(name)));
  }

  member<N extends TopicName>(group: string, topics: N[]): { claim(): Promise<Assignment<N>>; leave(): Promise<void> } {
    const member = this.log.member(this.name(group), this.#names(topics));
    return {
      claim: async () => {
        const claim = await member.claim();
        return {
          partitions: this.#shorten(claim.partitions, topics),
          revoked: claim.revoked,
          commit: (positions) => claim.commit(positions.map((position) => this.#lengthen(position))),
        };
      },
      leave: () => member.leave(),
    };
  }

  #names(topics: TopicName[]): string[] {
    return topics.map((topic) => this.name(topic));
  }

  #lengthen<P extends TopicPartition>(place: P): P {
    return { ...place, topic: this.name(place.topic) };
  }

  #shorten<P extends TopicPartition, N extends TopicName>(places: P[], topics: N[]): (P & TopicPartition<N>)[] {
    return places.flatMap((place) => {
      const topic = topics.find((short) => this.name(short) === place.topic);
      return topic ? { ...place, topic } : [];
    });
  }
}

/** Every record within the bounds, erased or not. One that cannot be decoded is left to the dead letters. */
export async function* scan<N extends TopicName>(
  topics: TopicClient,
  partitions: Bounds<N>[],
): AsyncGenerator<Entry<N>> {
  for (const { topic, partition, start, end } of partitions) {
    const reader = topics.reader({ topic, partition });
    const decoded = (bytes: Buffer): unknown => {
      try {
        return topics.codec(topic).decode(bytes);
      } catch {
        return null;
      }
    };
    try {
      for (let from = start; from < end; ) {
        const { records, next } = await reader.read(from);
        from = next;
        for (const { offset, value: bytes } of records) {
          const value = offset < end && decoded(bytes);
          if (value) yield { topic, partition, offset, value } as Entry<N>;
        }
      }
    } finally {
      reader.close();
    }
  }
}

/** Null if `forget` has purged it. */
export type RecordAt = <N extends TopicName>(
  place: TopicPartition<N> & { offset: number },
) => Promise<RecordOf<N> | null>;

export function recordsIn(topics: TopicClient): RecordAt {
  return async <N extends TopicName>({ topic, partition, offset: start }: TopicPartition<N> & { offset: number }) => {
    for await (const { value } of scan(topics, [{ topic, partition, start, end: start + 1 }])) {
      return value as RecordOf<N>;
    }
    return null;
  };
}
