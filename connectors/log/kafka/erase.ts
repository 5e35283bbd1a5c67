// Erases single records from Kafka by log compaction. Every record has a unique key (keys.ts), so a tombstone removes
// just that one. Compaction is turned on for the topic, and off again once the records can no longer be read.
import { setTimeout as sleep } from "node:timers/promises";
import kafkajs, { type Admin, type Cluster, type Message, type Producer } from "kafkajs";
import { UserError } from "../../../schemas/errors.ts";
import type { Offsets } from "../log.ts";
import type { Connection } from "./connection.ts";
import { fetchMessages } from "./reader.ts";

const ROLL_MS = 1000;
/** Set only during an erasure, since every run of the log cleaner copies the whole topic. */
const COMPACTING = {
  "cleanup.policy": "compact",
  "min.cleanable.dirty.ratio": "0",
  "min.compaction.lag.ms": "0",
  "segment.ms": String(ROLL_MS),
  "file.delete.delay.ms": "0",
};
const TOMBSTONES_PER_SEND = 5000;
/** If the log cleaner removes nothing for this long, it is assumed to be off. */
const STALL_MS = 60 * 60_000;

export interface Clients {
  admin: Connection<Admin>;
  producer: Connection<Producer>;
  cluster: Connection<Cluster>;
}

type KeyedOffsets = Offsets & { keys: Buffer[] };

export async function eraseRecords(clients: Clients, records: Offsets[]): Promise<void> {
  let left = await stillStored(clients, records);
  const topics = [...new Set(left.map(({ topic }) => topic))];
  for (const partition of left) await sendTombstones(clients, partition, partition.keys);
  await clients.admin.use((admin) => setCompacting(admin, topics, true));
  for (let deadline = Date.now() + STALL_MS, tries = 1; left.length > 0; tries++) {
    await sleep(Math.min(tries, 10) * ROLL_MS + 100);
    // The cleaner skips the active segment, and only a new record rolls that segment.
    for (const partition of left) await sendTombstones(clients, partition, partition.keys.slice(0, 1));
    const now = await stillStored(clients, left);
    if (now.length < left.length) deadline = Date.now() + STALL_MS;
    left = now;
    if (Date.now() > deadline) {
      throw new UserError(`Kafka has not compacted ${left[0]?.topic} in an hour. Check that its log cleaner runs.`);
    }
  }
  // Include topics that had nothing to erase, in case an earlier call was interrupted.
  await clients.admin.use((admin) => setCompacting(admin, [...new Set(records.map(({ topic }) => topic))], false));
}

async function stillStored({ cluster }: Clients, records: Offsets[]): Promise<KeyedOffsets[]> {
  const stored: KeyedOffsets[] = [];
  for (const { topic, partition, offsets } of records) {
    const wanted = new Set(offsets);
    const found: KeyedOffsets = { topic, partition, offsets: [], keys: [] };
    let readTo = 0;
    for (const from of offsets.toSorted((a, b) => a - b)) {
      if (from < readTo) continue;
      const { messages, next } = await cluster.use((client) => fetchMessages(client, found, from));
      readTo = next;
      for (const { offset, key, value } of messages) {
        if (!value || !wanted.has(Number(offset))) continue;
        found.offsets.push(Number(offset));
        // Compaction drops a record that has no key, so any tombstone will do for one.
        found.keys.push(Buffer.from(key ?? "#"));
      }
    }
    if (found.offsets.length > 0) stored.push(found);
  }
  return stored;
}

async function sendTombstones({ producer }: Clients, { topic, partition }: Offsets, keys: Buffer[]): Promise<void> {
  for (let at = 0; at < keys.length; at += TOMBSTONES_PER_SEND) {
    const messages: Message[] = keys
      .slice(at, at + TOMBSTONES_PER_SEND)
      .map((key) => ({ key, partition, value: null }));
    await producer.use((client) => client.send({ topic, messages }));
  }
}

/** kafkajs can only replace all the settings of a topic, so its others are read and sent back. */
async function setCompacting(admin: Admin, topics: string[], on: boolean): Promise<void> {
  if (topics.length === 0) return;
  const type = kafkajs.ConfigResourceTypes.TOPIC;
  const { resources } = await admin.describeConfigs({
    includeSynonyms: false,
    resources: topics.map((name) => ({ type, name })),
  });
  const changes = Object.entries(on ? COMPACTING : { "cleanup.policy": "delete" });
  const isOn = ({ configEntries }: (typeof resources)[number]): boolean =>
    configEntries.some(({ configName, configValue }) => configName === "segment.ms" && configValue === `${ROLL_MS}`);
  const changing = resources.filter((resource) => on || isOn(resource));
  if (changing.length === 0) return;
  await admin.alterConfigs({
    validateOnly: false,
    resources: changing.map(({ resourceName: name, configEntries }) => ({
      type,
      name,
      configEntries: configEntries
        .filter(({ configSource }) => configSource === kafkajs.ConfigSource.TOPIC_CONFIG)
        .filter(({ configName }) => !(configName in COMPACTING))
        .map(({ configName, configValue }) => ({ name: configName, value: configValue }))
        .concat(changes.map(([name, value]) => ({ name, value }))),
    })),
  });
}
