// Confluent framing: each record starts with its schema's id in a schema registry, under the subject `<topic>-value`.
// Ids are resolved before a batch is read or written and then cached, so only a new schema costs a request.
import type { Resolver, Type } from "avsc";
import { CONFLUENT_MARKER, type Codec, compile, encodeAfter, type Framing, topicCodec } from "../../schemas/codec.ts";
import { messageOf, UserError } from "../../schemas/errors.ts";
import { type RecordOf, TOPICS, type TopicName } from "../../schemas/topics.ts";
import type { Registry } from "./registry.ts";

const HEADER_BYTES = 5;

export function registryFraming(registry: Registry, prefix: string): Framing {
  const topics = new Map<TopicName, FramedTopic>();
  const framed = (topic: TopicName): FramedTopic => {
    const known = topics.get(topic) ?? new FramedTopic(topic, `${prefix}.${topic}`, registry);
    topics.set(topic, known);
    return known;
  };
  return {
    marker: CONFLUENT_MARKER,
    codec: <N extends TopicName>(topic: N) => framed(topic).codec as Codec<RecordOf<N>>,
    async beforeWriting(names) {
      for (const topic of names) await framed(topic).register();
    },
    beforeReading: (topic, records) => framed(topic).loadSchemas(records),
  };
}

class FramedTopic {
  readonly codec: Codec<unknown>;
  readonly #topic: TopicName;
  readonly #name: string;
  readonly #registry: Registry;
  readonly #type: Type;
  /** By the writer's schema id: how to read its records, or why they cannot be read. */
  readonly #resolvers = new Map<number, Resolver | Error>();
  #header: Buffer | null = null;

  constructor(topic: TopicName, name: string, registry: Registry) {
    this.#topic = topic;
    this.#name = name;
    this.#registry = registry;
    this.#type = compile(TOPICS[topic].schema.json);
    // The external topic also accepts the formats that it accepts without a registry.
    const plain = topicCodec(topic);
    this.codec = {
      fingerprint: plain.fingerprint,
      encode: (value) => {
        if (!this.#header) throw new Error(`The schema of ${name} is not registered yet`);
        return encodeAfter(this.#header, this.#type, value);
      },
      decode: (bytes) => (isFramed(bytes) ? this.#decode(bytes) : plain.decode(bytes)),
    };
  }

  async register(): Promise<void> {
    if (this.#header) return;
    const id = await this.#registry.idOf(`${this.#name}-value`, TOPICS[this.#topic].schema.json);
    this.#header = Buffer.alloc(HEADER_BYTES, CONFLUENT_MARKER);
    this.#header.writeUInt32BE(id, 1);
    this.#resolvers.set(id, this.#type.createResolver(this.#type));
  }

  async loadSchemas(records: Buffer[]): Promise<void> {
    for (const id of new Set(records.filter(isFramed).map((bytes) => bytes.readUInt32BE(1)))) {
      if (!this.#resolvers.has(id)) this.#resolvers.set(id, await this.#resolverOf(id));
    }
  }

  async #resolverOf(id: number): Promise<Resolver | Error> {
    const writer = await this.#registry.schemaOf(id);
    try {
      if (!writer || writer instanceof Error) throw writer ?? new Error("the registry does not have it");
      return this.#type.createResolver(writer);
    } catch (error) {
      const problem = `${this.#name} has a record of schema ${id}, which cannot be read: ${messageOf(error)}`;
      if (TOPICS[this.#topic].external) return new Error(problem);
      // gleaner wrote the record, so the registry is at fault. Continuing would dead-letter every record like it.
      throw new UserError(`${problem}. Is ${this.#registry.location} the registry that this project was written with?`);
    }
  }

  #decode(bytes: Buffer): unknown {
    const resolver = this.#resolvers.get(bytes.readUInt32BE(1)) ?? new Error("The record's schema was not looked up");
    if (resolver instanceof Error) throw resolver;
    return { ...this.#type.fromBuffer(bytes.subarray(HEADER_BYTES), resolver) };
  }
}

function isFramed(bytes: Buffer): boolean {
  return bytes.length >= HEADER_BYTES && bytes[0] === CONFLUENT_MARKER;
}
