import { randomBytes } from "node:crypto";
import kafkajs, { type ICustomPartitioner, type Message as KafkaMessage } from "kafkajs";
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
  return ({ message, ...topic }) =>
    usual({ ...topic, message: { key: Reflect.get(message, "route"), partition: message.partition, value: null } });
};
