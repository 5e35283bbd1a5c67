import kafkajs, { type Admin } from "kafkajs";
import type { NewTopic, TopicDescription } from "../log.ts";
import { topicConfig, USUAL_REPLICATION } from "./topic-config.ts";

export async function createTopics(admin: Admin, topics: NewTopic[], replication?: number | null): Promise<void> {
  const replicas = replication ?? Math.min(USUAL_REPLICATION, (await admin.describeCluster()).brokers.length);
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

export async function describeTopics(admin: Admin, names: string[]): Promise<TopicDescription[]> {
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
    return {
      name,
      partitions: partitions.length,
      dropsRecords: mismatch ? `${mismatch.configName}=${mismatch.configValue}` : null,
    };
  });
}
