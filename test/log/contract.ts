import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { MAX_MESSAGE_BYTES } from "../../connectors/log/log.ts";

export const message = (topic, key, text) => ({ topic, key, value: Buffer.from(text) });

export async function readAll(log, topic) {
  const all = [];
  for (const range of await log.bounds([topic])) {
    const reader = log.reader(range);
    for (let from = 0; from < range.end; ) {
      const { records, next } = await reader.read(from);
      all.push(...records.map(({ offset, value }) => ({ partition: range.partition, offset, text: value.toString() })));
      from = next;
    }
    reader.close();
  }
  return all;
}

/** What every log must do. `backend()` gives a function that connects to the same log each time. */
export function logContract(backend) {
  async function withTopic(partitions = 1, forever = true) {
    const connect = backend();
    const open = () => {
      const log = connect();
      onTestFinished(() => log.close());
      return log;
    };
    const [log, topic] = [open(), `contract-${randomUUID()}`];
    await log.createTopics([{ name: topic, partitions, forever }]);
    return { log, topic, open, topicPartition: { topic, partition: 0 } };
  }

  async function joinGroup(log, topic) {
    const member = log.member(`${topic}.group`, [topic]);
    onTestFinished(() => member.leave());
    // A new broker needs a moment to make its offsets topic.
    let assignment = null;
    await expect.poll(async () => (assignment = await member.join()), { timeout: 30_000 }).toBeTruthy();
    return assignment;
  }

  test("creating a topic twice keeps its records, and only topics that exist are described", async () => {
    const { log, topic } = await withTopic();
    await log.append([message(topic, "k", "kept")]);
    await log.createTopics([{ name: topic, partitions: 1, forever: true }]);
    expect(await log.describeTopics([topic, "absent"])).toEqual([{ name: topic, partitions: 1, dropsRecords: null }]);
    expect(await readAll(log, topic)).toEqual([{ partition: 0, offset: 0, text: "kept" }]);
  });

  test("a topic that is not kept for ever says so", async () => {
    const { log, topic } = await withTopic(1, false);
    expect((await log.describeTopics([topic]))[0].dropsRecords).toBeTruthy();
  });

  test("concurrent appends lose nothing, and each key keeps its partition and its order", async () => {
    const { log, topic } = await withTopic(3);
    const texts = Array.from({ length: 3000 }, (_, at) => `${at % 7}:${at}`);
    await Promise.all(texts.map((text) => log.append([message(topic, text[0], text)])));
    const records = await readAll(log, topic);
    for (const key of "0123456") {
      const ofKey = records.filter(({ text }) => text[0] === key);
      expect(ofKey.map(({ text }) => text)).toEqual(texts.filter((text) => text[0] === key));
      expect(new Set(ofKey.map(({ partition }) => partition)).size).toBe(1);
    }
    expect((await log.bounds([topic])).reduce((sum, { start, end }) => sum + end - start, 0)).toBe(3000);
  });

  test("a read starts at the offset asked for, even in the middle of a batch", async () => {
    const { log, topic, topicPartition } = await withTopic();
    await log.append(["a", "b", "c"].map((text) => message(topic, "k", text)));
    const reader = log.reader(topicPartition);
    const { records, next } = await reader.read(1);
    reader.close();
    expect([records.map(({ value }) => value.toString()), next]).toEqual([["b", "c"], 3]);
  });

  test("a reader at the end receives what another connection appends", async () => {
    const { log, topic, topicPartition, open } = await withTopic();
    const reader = log.reader(topicPartition);
    onTestFinished(reader.close);
    const reading = (async () => {
      for (;;) for (const record of (await reader.read(0)).records) return record.value.toString();
    })();
    await open().append([message(topic, "k", "news")]);
    expect(await reading).toBe("news");
  });

  test("closing a reader ends its wait with no records", async () => {
    const { log, topicPartition } = await withTopic();
    const reader = log.reader(topicPartition);
    const reading = reader.read(0);
    reader.close();
    expect(await reading).toEqual({ records: [], next: 0 });
  });

  test("a message of the largest size passes, and a larger one is refused without harming its neighbours", async () => {
    const { log, topic } = await withTopic();
    const sized = (bytes) => [{ topic, key: "k", value: Buffer.alloc(bytes, "x") }];
    const results = await Promise.allSettled(
      [800_000, MAX_MESSAGE_BYTES + 1, MAX_MESSAGE_BYTES].map((n) => log.append(sized(n))),
    );
    expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
    expect((await readAll(log, topic)).map(({ text }) => text.length)).toEqual([800_000, MAX_MESSAGE_BYTES]);
  });

  test("a lone member gets every partition, and its commits are seen from elsewhere with their generation", async () => {
    const { log, topic, topicPartition, open } = await withTopic(3);
    expect(log.tryLock()).toBe(true);
    const assignment = await joinGroup(log, topic);
    expect(assignment.partitions).toHaveLength((await log.bounds([topic])).length);
    const other = open();
    expect(await other.committed(`${topic}.group`, [topic])).toEqual([]);
    await assignment.commit([{ ...topicPartition, offset: 5, generation: 9 }]);
    expect(await other.committed(`${topic}.group`, [topic])).toEqual([{ ...topicPartition, offset: 5, generation: 9 }]);
    expect(await other.committed(`${topic}.others`, [topic])).toEqual([]);
    expect(await other.members([`${topic}.group`])).toEqual([1]);
  });

  test("erasing drops the named records alone, though others share their key, and readers still reach the end", async () => {
    const { log, topic, topicPartition } = await withTopic();
    await log.append(["a", "b", "a", "c", "d"].map((text) => message(topic, "k", text)));
    await log.erase([{ ...topicPartition, offsets: [1, 3, 4] }]);
    expect(await readAll(log, topic)).toEqual([0, 2].map((offset) => ({ partition: 0, offset, text: "a" })));
    expect((await log.describeTopics([topic]))[0].dropsRecords).toBeNull();
  });

  test("a group that nobody runs has no members", async () => {
    const { log, topic } = await withTopic();
    await expect.poll(() => log.members([`${topic}.idle`]), { timeout: 30_000 }).toEqual([0]);
  });
}
