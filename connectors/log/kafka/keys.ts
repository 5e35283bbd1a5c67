// Gives every Kafka record a unique key, `<message key>#<unique suffix>`, so that a tombstone erases exactly one record
// and compaction never replaces a record with a later one.
import { randomBytes } from "node:crypto";
import kafkajs, { type ICustomPartitioner, type Message as KafkaMessage } from "kafkajs";
import { LRUCache } from "lru-cache";
import type { Message } from "../log.ts";

const WRITER = randomBytes(8).toString("base64url");
let written = 0;

export function uniquelyKeyed({ key, value }: Message): KafkaMessage & { route: string } {
  return {
    route: key,
    value,
    // A getter, so that a copy that kafkajs resends after a lost acknowledgement gets a new suffix.
    get key() {
      return `${key}#${WRITER}${(written++).toString(36)}`;
    },
  };
}

/** Kafka's default partitioner, applied to the key without its suffix. */
export const byMessageKey: ICustomPartitioner = () => {
  const usual = kafkajs.Partitioners.DefaultPartitioner();
  // kafkajs hashes in BigInt, and most keys are a site or a host that comes again and again.
  const chosen = new LRUCache<string, number>({ max: 10_000 });
  return ({ message, topic, partitionMetadata }) => {
    const key: string | undefined = Reflect.get(message, "route");
    const choose = (): number =>
      usual({ topic, partitionMetadata, message: { key, partition: message.partition, value: null } });
    if (key === undefined) return choose();
    const name = `${partitionMetadata.length} ${key}`;
    const partition = chosen.get(name) ?? choose();
    chosen.set(name, partition);
    return partition;
  };
};
