import { DEFAULT_REPLICATION, topicConfig } from "../connectors/log/kafka/topic-config.ts";
import { topicSpec } from "../runtime/topic-client.ts";
import { compile, fingerprintOf } from "../schemas/codec.ts";
import type { Settings } from "../schemas/settings/index.ts";
import { TOPIC_NAMES, TOPICS } from "../schemas/topics.ts";
import { STAGES } from "./graph.ts";

const FORMAT = 1;

/** All that a project needs of Kafka and a registry, for an operator who creates it by other means. */
export interface ProvisioningPlan {
  format: number;
  topics: {
    name: string;
    partitions: number;
    replicationFactor: number;
    config: Record<string, string>;
    subject: string;
    /** Names the schema in single-object encoding, where there is no registry. */
    fingerprint: string;
    schema: unknown;
  }[];
  groups: { name: string; processor: string; reads: string[]; writes: string[]; mostWorkers: number }[];
}

export function provisioningPlan({ prefix, partitions, replication }: Settings): ProvisioningPlan {
  const full = (short: string): string => `${prefix}.${short}`;
  const replicationFactor = replication ?? DEFAULT_REPLICATION;
  const topics = TOPIC_NAMES.map((topic) => {
    const wanted = topicSpec(topic, full(topic), partitions);
    const schema = TOPICS[topic].schema.json;
    return {
      name: wanted.name,
      partitions: wanted.partitions,
      replicationFactor,
      config: topicConfig(wanted, replicationFactor),
      subject: `${wanted.name}-value`,
      fingerprint: fingerprintOf(compile(schema)),
      schema,
    };
  });
  const groups = STAGES.map(({ name, inputs, outputs }) => ({
    name: full(name),
    processor: name,
    reads: inputs.map(full),
    writes: [...outputs, "dead-letters"].map(full),
    mostWorkers: Math.max(...inputs.map((topic) => topicSpec(topic, topic, partitions).partitions)),
  }));
  return { format: FORMAT, topics, groups };
}
