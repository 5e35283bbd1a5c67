import { setTimeout as sleep } from "node:timers/promises";
import kafkajs, { type Admin, type Cluster, type Producer } from "kafkajs";
import { Outage } from "../../../schemas/errors.ts";
import { GroupWriter } from "../group-writer.ts";
import type {
  Bounds,
  CommittedOffset,
  Log,
  Member,
  Message,
  NewTopic,
  Offsets,
  Reader,
  TopicDescription,
  TopicPartition,
} from "../log.ts";
import { partitionKey, refuseOversized } from "../log.ts";
import type { KafkaAccess } from "./access.ts";
import { Connection } from "./connection.ts";
import { eraseRecords } from "./erase.ts";
import { type Coordinator, createCluster, findCoordinator } from "./internals.ts";
import { byMessageKey, uniquelyKeyed } from "./keys.ts";
import { fromMetadata, KafkaMember } from "./member.ts";
import { kafkaReader, registerCodecs } from "./reader.ts";
import { DEFAULT_REPLICATION, topicConfig } from "./topic-config.ts";

/** A request is sent once it holds this much. */
const SEND_BYTES = 900_000;
const NEW_TOPIC_WAIT_MS = 30_000;

export interface KafkaOptions extends Omit<KafkaAccess, "brokers"> {
  /** The replication factor of new topics. */
  replication?: number | null;
  sessionMs?: number;
}

export class KafkaLog implements Log {
  readonly location: string;
  readonly #options: KafkaOptions & KafkaAccess;
  readonly #admin: Connection<Admin>;
  readonly #producer: Connection<Producer>;
  readonly #offsets: Connection<Cluster>;
  readonly #coordinators = new WeakMap<Cluster, Map<string, Coordinator>>();
  // One request in flight keeps the order. The producer is not idempotent: a record that is sent twice is harmless.
  readonly #writer = new GroupWriter<Message>((messages) => this.#send(messages));

  constructor(brokers: string[], options: KafkaOptions = {}) {
    registerCodecs();
    this.#options = { ...options, brokers };
    this.location = `Kafka at ${brokers.join(",")}`;
    this.#admin = new Connection(this.#options, (kafka) => kafka.admin());
    this.#producer = new Connection(this.#options, (kafka) =>
      kafka.producer({ allowAutoTopicCreation: false, createPartitioner: byMessageKey }),
    );
    this.#offsets = this.#newConnection();
  }

  async createTopics(topics: NewTopic[]): Promise<void> {
    await this.#admin.use((admin) => createTopics(admin, topics, this.#options.replication));
    const deadline = Date.now() + NEW_TOPIC_WAIT_MS;
    // A topic can be used once each of its partitions has a leader that responds.
    for (;;) {
      try {
        await this.bounds(topics.map(({ name }) => name));
        return;
      } catch (error) {
        if (!(error instanceof Outage) || Date.now() > deadline) throw error;
        await sleep(50);
      }
    }
  }

  describeTopics(names: string[]): Promise<TopicDescription[]> {
    return this.#admin.use((admin) => describeTopics(admin, names));
  }

  async append(messages: Message[]): Promise<void> {
    refuseOversized(messages);
    await this.#writer.add(messages);
  }

  erase(records: Offsets[]): Promise<void> {
    return eraseRecords({ admin: this.#admin, producer: this.#producer, cluster: this.#offsets }, records);
  }

  reader(partition: TopicPartition): Reader {
    return kafkaReader(this.#newConnection(), partition);
  }

  bounds(topics: string[]): Promise<Bounds[]> {
    return this.#offsets.use(async (cluster) => {
      const all = await partitionsOf(cluster, topics);
      const offsetsAt = async (fromBeginning: boolean): Promise<(TopicPartition & { offset: number })[]> =>
        (await cluster.fetchTopicsOffset(all.map((each) => ({ ...each, fromBeginning })))).flatMap(
          ({ topic, partitions }) => partitions.map(({ partition, offset }) => ({ topic, partition, offset: +offset })),
        );
      const [starts, ends] = await Promise.all([offsetsAt(true), offsetsAt(false)]);
      const startOf = new Map(starts.map((start) => [partitionKey(start), start.offset]));
      return ends
        .map(({ offset, ...where }) => ({ ...where, start: startOf.get(partitionKey(where)) ?? 0, end: offset }))
        .sort((a, b) => topics.indexOf(a.topic) - topics.indexOf(b.topic) || a.partition - b.partition);
    });
  }

  committed(groupId: string, topics: string[]): Promise<CommittedOffset[]> {
    return this.#offsets.use(async (cluster) => {
      const all = await partitionsOf(cluster, topics);
      const known = this.#coordinators.get(cluster) ?? new Map<string, Coordinator>();
      const coordinator = known.get(groupId) ?? (await findCoordinator(cluster, groupId));
      this.#coordinators.set(cluster, known.set(groupId, coordinator));
      const { responses } = await coordinator.offsetFetch({ groupId, topics: all });
      return responses.flatMap(({ topic, partitions }) =>
        partitions
          .filter(({ offset }) => offset !== "-1")
          .map(({ partition, offset, metadata }) => ({
            topic,
            partition,
            offset: Number(offset),
            ...fromMetadata(metadata),
          })),
      );
    });
  }

  tryLock(): boolean {
    return true;
  }

  member(group: string, topics: string[]): Member {
    return new KafkaMember(this.#newConnection(), group, topics, this.#options.sessionMs);
  }

  async members(groupIds: string[]): Promise<number[]> {
    const { groups } = await this.#admin.use((admin) => admin.describeGroups(groupIds));
    return groupIds.map((id) => groups.find(({ groupId }) => groupId === id)?.members.length ?? 0);
  }

  async close(): Promise<void> {
    await this.#writer.settled();
    for (const connection of [this.#admin, this.#producer, this.#offsets]) connection.close();
  }

  #newConnection(): Connection<Cluster> {
    return new Connection(this.#options, createCluster);
  }

  async #send(messages: Message[]): Promise<void> {
    let request = new Map<string, Message[]>();
    let bytes = 0;
    for (const [index, message] of messages.entries()) {
      const ofTopic = request.get(message.topic) ?? [];
      request.set(message.topic, ofTopic);
      ofTopic.push(message);
      bytes += message.value.length + message.key.length + 52;
      if (bytes < SEND_BYTES && index < messages.length - 1) continue;
      const topicMessages = [...request].map(([topic, messages]) => ({ topic, messages: messages.map(uniquelyKeyed) }));
      await this.#producer.use((producer) => producer.sendBatch({ topicMessages }));
      request = new Map();
      bytes = 0;
    }
  }
}

async function partitionsOf(
  cluster: Cluster,
  topics: string[],
): Promise<{ topic: string; partitions: { partition: number }[] }[]> {
  await cluster.addMultipleTargetTopics(topics);
  return topics.map((topic) => ({
    topic,
    partitions: cluster.findTopicPartitionMetadata(topic).map(({ partitionId }) => ({ partition: partitionId })),
  }));
}

async function createTopics(admin: Admin, topics: NewTopic[], replication?: number | null): Promise<void> {
  const replicas = replication ?? Math.min(DEFAULT_REPLICATION, (await admin.describeCluster()).brokers.length);
  await admin.createTopics({
    // kafkajs's wait for leaders can throw on KRaft, where metadata follows a moment later.
    waitForLeaders: false,
    timeout: 30_000,
    topics: topics.map((topic) => ({
      topic: topic.name,
      numPartitions: topic.partitions,
      replicationFactor: replicas,
      configEntries: Object.entries(topicConfig(topic, replicas)).map(([name, value]) => ({ name, value })),
    })),
  });
}

async function describeTopics(admin: Admin, names: string[]): Promise<TopicDescription[]> {
  const present = (await admin.listTopics()).filter((name) => names.includes(name));
  if (present.length === 0) return [];
  const { topics } = await admin.fetchTopicMetadata({ topics: present });
  const keepForever = { "cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1" };
  const { resources } = await admin.describeConfigs({
    includeSynonyms: false,
    resources: present.map((name) => ({
      type: kafkajs.ConfigResourceTypes.TOPIC,
      name,
      configNames: Object.keys(keepForever),
    })),
  });
  return topics.map(({ name, partitions }) => {
    const mismatch = resources
      .find(({ resourceName }) => resourceName === name)
      // An erasure compacts a topic for a while. No two records share a key, so that drops nothing else.
      ?.configEntries.filter(({ configValue }) => configValue !== "compact")
      .find(({ configName, configValue }) => Reflect.get(keepForever, configName) !== configValue);
    const dropsRecords = mismatch ? `${mismatch.configName}=${mismatch.configValue}` : null;
    return { name, partitions: partitions.length, dropsRecords };
  });
}
