// One project's typed access to the log. It adds the project's prefix to the names of topics and groups, and encodes
// and decodes records.
import type {
  Assignment,
  Bounds,
  CommittedOffset,
  Log,
  Message,
  NewTopic,
  Reader,
  TopicPartition,
} from "../connectors/log/log.ts";
import type { Codec } from "../schemas/codec.ts";
import { type Framing, singleObjectFraming } from "../schemas/codec.ts";
import { Erasures } from "../schemas/erasures.ts";
import { type RecordOf, TOPICS, type TopicName, topicNamed } from "../schemas/topics.ts";
import type { Entry, Outputs } from "./processor.ts";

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

  /** Each read also fetches the schemas of its records, so that the topic's codec can decode them. */
  reader(at: TopicPartition<TopicName>): Reader {
    const reader = this.log.reader(this.#withPrefix(at));
    return {
      read: async (offset) => {
        const read = await reader.read(offset);
        await this.framing.beforeReading(
          at.topic,
          read.records.map(({ value }) => value),
        );
        return read;
      },
      close: reader.close,
    };
  }

  async bounds<N extends TopicName>(topics: N[]): Promise<Bounds<N>[]> {
    return this.#withoutPrefix(await this.log.bounds(this.#names(topics)), topics);
  }

  async committed<N extends TopicName>(group: string, topics: N[]): Promise<CommittedOffset<N>[]> {
    return this.#withoutPrefix(await this.log.committed(this.name(group), this.#names(topics)), topics);
  }

  /** How many workers each group has now. */
  members(groups: { name: string }[]): Promise<number[]> {
    return this.log.members(groups.map(({ name }) => this.name(name)));
  }

  member<N extends TopicName>(group: string, topics: N[]): { join(): Promise<Assignment<N>>; leave(): Promise<void> } {
    const member = this.log.member(this.name(group), this.#names(topics));
    return {
      join: async () => {
        const assignment = await member.join();
        return {
          partitions: this.#withoutPrefix(assignment.partitions, topics),
          revoked: assignment.revoked,
          commit: (positions) => assignment.commit(positions.map((position) => this.#withPrefix(position))),
        };
      },
      leave: () => member.leave(),
    };
  }

  #names(topics: TopicName[]): string[] {
    return topics.map((topic) => this.name(topic));
  }

  #withPrefix<P extends TopicPartition>(at: P): P {
    return { ...at, topic: this.name(at.topic) };
  }

  #withoutPrefix<P extends TopicPartition, N extends TopicName>(
    partitions: P[],
    topics: N[],
  ): (P & TopicPartition<N>)[] {
    return partitions.flatMap((at) => {
      const topic = topics.find((short) => this.name(short) === at.topic);
      return topic ? { ...at, topic } : [];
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
export type RecordAt = <N extends TopicName>(at: TopicPartition<N> & { offset: number }) => Promise<RecordOf<N> | null>;

export function recordsIn(topics: TopicClient): RecordAt {
  return async <N extends TopicName>({ topic, partition, offset: start }: TopicPartition<N> & { offset: number }) => {
    for await (const { value } of scan(topics, [{ topic, partition, start, end: start + 1 }])) {
      return value as RecordOf<N>;
    }
    return null;
  };
}

/** How a topic is to be created, under its full name, in a project with this many partitions. */
export function topicSpec(topic: TopicName, name: string, partitions: number): NewTopic & { external?: true } {
  const { single, shortRetention, external } = TOPICS[topic];
  return { name, partitions: single ? 1 : partitions, forever: !shortRetention, external };
}
