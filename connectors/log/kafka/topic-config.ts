import { MAX_MESSAGE_BYTES, type NewTopic, SHORT_RETENTION_MS } from "../log.ts";

/** A batch may hold one message of the largest size after a run of smaller ones. */
const MAX_BATCH_BYTES = MAX_MESSAGE_BYTES + 2 * 1024 * 1024;

/** A broker's default is one replica, which a single disk failure would lose. */
export const DEFAULT_REPLICATION = 3;

export function topicConfig({ forever }: NewTopic, copies: number): Record<string, string> {
  return {
    "cleanup.policy": "delete",
    "retention.ms": `${forever ? -1 : SHORT_RETENTION_MS}`,
    "retention.bytes": "-1",
    "max.message.bytes": `${MAX_BATCH_BYTES}`,
    // With three copies, a write is on two brokers before it counts, and one broker may be down.
    "min.insync.replicas": copies >= 3 ? "2" : "1",
  };
}
