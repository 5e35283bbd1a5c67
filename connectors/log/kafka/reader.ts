import kafkajs, { type Cluster, type KafkaMessage } from "kafkajs";
import type { Read, Reader, TopicPartition } from "../log.ts";
import { type Connection, errorType } from "./connection.ts";
import { Batch } from "./internals.ts";

/** The broker responds as soon as there is a record, so this only bounds an idle poll. */
const WAIT_MS = 2000;
/** A single larger batch is still returned whole. */
const FETCH_BYTES = 1024 * 1024;

/** Each reader has its own connection, because a broker handles the requests of one connection in sequence. */
export function kafkaReader(connection: Connection<Cluster>, partition: TopicPartition): Reader {
  let closed = false;
  let interrupt = (): void => {};
  return {
    read: (offset) =>
      new Promise((resolve, reject) => {
        interrupt = () => resolve({ records: [], next: offset });
        if (closed) interrupt();
        else connection.use((cluster) => fetchFrom(cluster, partition, offset)).then(resolve, reject);
      }),
    close() {
      closed = true;
      interrupt();
      connection.close();
    },
  };
}

async function fetchFrom(cluster: Cluster, partition: TopicPartition, from: number): Promise<Read> {
  const { messages, next } = await fetchMessages(cluster, partition, from);
  return { records: messages.flatMap(({ offset, value }) => (value ? { offset: Number(offset), value } : [])), next };
}

export async function fetchMessages(
  cluster: Cluster,
  { topic, partition }: TopicPartition,
  offset: number,
): Promise<{ messages: KafkaMessage[]; next: number }> {
  await cluster.addMultipleTargetTopics([topic]);
  const [nodeId = ""] = Object.keys(cluster.findLeaderForPartitions(topic, [partition]));
  const leader = await cluster.findBroker({ nodeId });
  const fetchOffset = String(offset);
  try {
    const { responses } = await leader.fetch({
      maxWaitTime: WAIT_MS,
      topics: [{ topic, partitions: [{ partition, fetchOffset, maxBytes: FETCH_BYTES }] }],
    });
    const fetched = responses[0]?.partitions[0];
    if (!fetched) return { messages: [], next: offset };
    const batch = new Batch(topic, fetchOffset, fetched);
    // After compaction, the batch that covers an offset may hold no record from there on.
    const isGap = offset < Number(fetched.lastStableOffset);
    const last = batch.messagesWithinOffset.at(-1)?.offset ?? (isGap ? offset : offset - 1);
    return { messages: batch.messages, next: Number(last) + 1 };
  } catch (error) {
    if (errorType(error) !== "OFFSET_OUT_OF_RANGE") throw error;
    const [first] = await cluster.fetchTopicsOffset([{ topic, partitions: [{ partition }], fromBeginning: true }]);
    return { messages: [], next: Number(first?.partitions[0]?.offset ?? 0) };
  }
}

/** Java producers wrap snappy blocks in this framing: 16 bytes of header, then each block after its length. */
const XERIAL_MAGIC = Buffer.from("\x82SNAPPY\0", "latin1");
const XERIAL_HEADER_BYTES = 16;

async function unsnappy(bytes: Buffer): Promise<Buffer> {
  const { uncompressSync } = await import("snappy");
  const uncompress = (block: Buffer): Buffer => uncompressSync(block, { asBuffer: true }) as Buffer;
  if (!bytes.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC)) return uncompress(bytes);
  const blocks = [];
  for (let at = XERIAL_HEADER_BYTES; at < bytes.length; ) {
    const end = at + 4 + bytes.readUInt32BE(at);
    blocks.push(uncompress(bytes.subarray(at + 4, end)));
    at = end;
  }
  return Buffer.concat(blocks);
}

/** kafkajs knows only gzip, and anyone may produce seeds with any compression. gleaner itself writes none. */
export function registerCodecs(): void {
  const { CompressionCodecs, CompressionTypes } = kafkajs;
  const decoder = (decompress: (bytes: Buffer) => Promise<Buffer>) => () => ({ decompress });
  CompressionCodecs[CompressionTypes.Snappy] = decoder(unsnappy);
  CompressionCodecs[CompressionTypes.LZ4] = decoder(async (bytes) => (await import("lz4-napi")).decompressFrame(bytes));
  CompressionCodecs[CompressionTypes.ZSTD] = decoder(async (bytes) =>
    Buffer.from((await import("fzstd")).decompress(bytes)),
  );
}
