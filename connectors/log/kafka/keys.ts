import { randomBytes } from "node:crypto";
import kafkajs, { type ICustomPartitioner, type Message as KafkaMessage } from "kafkajs";
import { LRUCache } from "lru-cache";
import type { Message } from "../log.ts";

const WRITER = randomBytes(8).toString("base64url");
let written = 0;

/**
 * On Kafka a key is `<the message's key>#<a mark of its own>`, so a tombstone erases one record and compaction can never
 * put a later record in the place of an earlier one. The key is a getter, so that a copy which kafkajs sends after a
 * lost acknowledgement gets another mark too.
 */
export function uniquelyKeyed({ key, value }: Message): KafkaMessage & { route: string } {
  return {
    route: key,
    value,
    get key() {
      return `${key}#${WRITER}${(written++).toString(36)}`;
    },
  };
}

/** Kafka's usual choice of partition, made on the key without its mark. */
export const byRoute: ICustomPartitioner = () => {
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
