// Avro single-object encoding: a marker, the fingerprint of the writer's schema, then the record. Fingerprints are
// looked up in shipped.json, which holds every released schema, so old records are read without a registry.
import avsc from "avsc";
import { parseSeedText } from "./seed.ts";
import shipped from "./shipped.json" with { type: "json" };
import { type RecordOf, TOPICS, type TopicName } from "./topics.ts";

const MARKER = Buffer.from([0xc3, 0x01]);
const HEADER_BYTES = 10;

export interface Codec<T> {
  /** Names the schema that this codec writes. */
  fingerprint: string;
  encode(value: T): Buffer;
  decode(bytes: Buffer): T;
}

export function compile(schema: unknown): avsc.Type {
  return avsc.Type.forSchema(schema as avsc.Schema);
}

/** avsc's `schema()` is the Parsing Canonical Form. */
export function fingerprintOf(type: avsc.Type): string {
  return fingerprint(JSON.stringify(type.schema())).toString("hex");
}

const scratch = Buffer.allocUnsafeSlow(2 ** 20);

/** Encodes into a reused buffer, because avsc's `toBuffer` encodes any record of over a kilobyte twice. */
export function encodeAfter(header: Buffer, type: avsc.Type, value: unknown): Buffer {
  const end = type.encode(value, scratch, header.copy(scratch));
  return end < 0 ? Buffer.concat([header, type.toBuffer(value)]) : Buffer.from(scratch.subarray(0, end));
}

/** Writes `schema`, and reads it and every schema in `older`, which is keyed by fingerprint. */
export function avroCodec<T>(schema: unknown, older: Record<string, unknown>): Codec<T> {
  const type = compile(schema);
  const own = fingerprintOf(type);
  const header = Buffer.concat([MARKER, Buffer.from(own, "hex")]);
  const resolvers = new Map<string, avsc.Resolver | undefined>([[own, undefined]]);
  return {
    fingerprint: own,
    encode: (value) => encodeAfter(header, type, value),
    decode(bytes) {
      if (!isAvro(bytes)) throw new Error("The record is not in Avro single-object encoding");
      const writer = bytes.toString("hex", MARKER.length, HEADER_BYTES);
      if (!resolvers.has(writer)) {
        if (!older[writer]) throw new Error(`The record has a schema that this gleaner does not know (${writer})`);
        resolvers.set(writer, type.createResolver(compile(older[writer])));
      }
      // avsc returns an instance of a class of its own, which SQLite will not take as named parameters.
      return { ...type.fromBuffer(bytes.subarray(HEADER_BYTES), resolvers.get(writer)) };
    },
  };
}

function isAvro(bytes: Buffer): boolean {
  return bytes[0] === MARKER[0] && bytes[1] === MARKER[1];
}

export function topicCodec<N extends TopicName>(name: N): Codec<RecordOf<N>> {
  const codec = avroCodec<RecordOf<N>>(TOPICS[name].schema.json, Reflect.get(shipped, name) ?? {});
  if (name !== "seeds") return codec;
  // The marker is not valid UTF-8, so text can never be mistaken for Avro.
  const decode = (bytes: Buffer): RecordOf<N> =>
    isAvro(bytes) ? codec.decode(bytes) : (parseSeedText(new TextDecoder().decode(bytes)) as RecordOf<N>);
  return { ...codec, decode };
}

const EMPTY = 0xc15d213aa4d7a795n;

/** The Avro specification's CRC-64-AVRO of a schema in Parsing Canonical Form, little-endian. avsc has none. */
export function fingerprint(canonicalForm: string): Buffer {
  let crc = EMPTY;
  for (const byte of Buffer.from(canonicalForm)) {
    crc ^= BigInt(byte);
    for (let bit = 0; bit < 8; bit++) crc = (crc >> 1n) ^ (EMPTY & -(crc & 1n));
  }
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64LE(crc);
  return bytes;
}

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
