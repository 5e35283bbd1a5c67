// Every use of kafkajs's private API, which is why its version is pinned. Its consumer cannot read a partition without
// a group, as views must, and gives up partitions without waiting for work to stop. `Cluster` and `Broker`, its
// protocol layer, can do both.
import { createRequire } from "node:module";
import type { Broker, Cluster, Kafka, KafkaMessage } from "kafkajs";

const require = createRequire(import.meta.url);

export type FetchedPartition = Awaited<ReturnType<Broker["fetch"]>>["responses"][number]["partitions"][number];

/** One partition of a fetch, without transaction markers, aborted records and records before the offset asked for. */
export interface Batch {
  messages: KafkaMessage[];
  messagesWithinOffset: KafkaMessage[];
}

export const Batch: new (topic: string, offset: string, fetched: FetchedPartition) => Batch =
  require("kafkajs/src/consumer/batch.js");

interface Membership {
  groupId: string;
  memberId: string;
}

/** The requests of `Broker` that kafkajs's typings leave out or get wrong. */
export interface Coordinator {
  joinGroup(
    request: Membership & {
      sessionTimeout: number;
      rebalanceTimeout: number;
      groupProtocols: { name: string; metadata: Buffer }[];
    },
  ): Promise<{ generationId: number; leaderId: string; memberId: string; members: { memberId: string }[] }>;
  syncGroup(
    request: Membership & { generationId: number; groupAssignment: { memberId: string; memberAssignment: Buffer }[] },
  ): Promise<{ memberAssignment: Buffer }>;
  heartbeat(request: Membership & { groupGenerationId: number }): Promise<unknown>;
  leaveGroup(request: Membership): Promise<unknown>;
  offsetCommit(
    request: Membership & {
      groupGenerationId: number;
      topics: { topic: string; partitions: { partition: number; offset: string; metadata: string }[] }[];
    },
  ): Promise<unknown>;
  offsetFetch(request: { groupId: string; topics: { topic: string; partitions: { partition: number }[] }[] }): Promise<{
    responses: { topic: string; partitions: { partition: number; offset: string; metadata: string | null }[] }[];
  }>;
}

export async function findCoordinator(cluster: Cluster, groupId: string): Promise<Coordinator> {
  return (await cluster.findGroupCoordinator({ groupId })) as unknown as Coordinator;
}

export function createCluster(kafka: Kafka): Cluster {
  const factory = Object.getOwnPropertySymbols(kafka).find((key) => key.description === "private:Kafka:createCluster");
  const create: (options: object) => Cluster = Reflect.get(kafka, factory ?? "");
  return create({ allowAutoTopicCreation: false, metadataMaxAge: 300_000 });
}

interface RequestQueue {
  pending: unknown[];
  scheduleCheckPendingRequests(): void;
}

// Unpatched, every idle connection re-arms a 1 ms timer for ever, which costs 4% of a core.
const queue: RequestQueue = require("kafkajs/src/network/requestQueue/index.js").prototype;
const schedule = queue.scheduleCheckPendingRequests;
queue.scheduleCheckPendingRequests = function (this: RequestQueue): void {
  if (this.pending.length > 0) schedule.call(this);
};
