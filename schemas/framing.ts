import { type Codec, topicCodec } from "./codec.ts";
import type { RecordOf, TopicName } from "./topics.ts";

/** How a record names the schema that wrote it. Codecs are synchronous, so lookups happen in the `before` methods. */
export interface Framing {
  /** The first byte of every record. */
  readonly marker: number;
  codec<N extends TopicName>(topic: N): Codec<RecordOf<N>>;
  beforeWriting(topics: TopicName[]): Promise<void>;
  beforeReading(topic: TopicName, records: Buffer[]): Promise<void>;
}

/** Confluent framing is this byte, the registry's id of the schema in four more, then the record. */
export const CONFLUENT_MARKER = 0;

/** Avro single-object encoding, resolved against shipped.json. */
export function singleObjectFraming(): Framing {
  const codecs = new Map<TopicName, Codec<unknown>>();
  return {
    marker: 0xc3,
    codec<N extends TopicName>(topic: N) {
      if (!codecs.has(topic)) codecs.set(topic, topicCodec(topic));
      return codecs.get(topic) as Codec<RecordOf<N>>;
    },
    beforeWriting: async () => {},
    beforeReading: async () => {},
  };
}
