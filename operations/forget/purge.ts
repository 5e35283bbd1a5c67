// Removes erased data from the blob store, the vector index and the log, and appends again what must stay.
import pLimit from "p-limit";
import type { Project } from "../../project/open.ts";
import type { Entry } from "../../runtime/processor.ts";
import type { TopicClient } from "../../runtime/topic-client.ts";
import { scan } from "../../runtime/topic-client.ts";
import { COLLECTIONS } from "../../schemas/records/vectors.ts";
import type { RecordOf, TopicName } from "../../schemas/topics.ts";
import { redact } from "../../schemas/topics.ts";
import { STAGE } from "../../topology/index.ts";
import type { ErasedData } from "./find-erased.ts";
import { REDACTED_TOPICS } from "./find-erased.ts";

const DELETES_AT_ONCE = 16;
const BATCH = 200;

/**
 * Removes what was found, and returns the topics to which it appended. The log goes last, because it is the only
 * list of the rest: a purge that is cut short at any point is completed by the next.
 */
export async function purge(project: Project, found: ErasedData): Promise<Set<TopicName>> {
  const { topics } = project;
  const blobs = await project.blobs();
  const limit = pLimit(DELETES_AT_ONCE);
  await Promise.all([...found.blobKeys].map((key) => limit(() => blobs.delete(key))));
  await deleteVectors(project, found);
  const appended = new Set<TopicName>();
  for (const topic of REDACTED_TOPICS) {
    const append = batching(topics, topic);
    for await (const { value } of erasedEntries(topics, found, topic)) {
      const left = redact(topic, value, topics.erasures);
      if (!left) continue;
      await append.add(left);
      appended.add(topic);
    }
    await append.flush();
  }
  await topics.log.erase(
    found.records.map(({ topic, partition, offsets }) => ({ topic: topics.name(topic), partition, offsets })),
  );
  return appended;
}

/** Appends again the images that dedup has processed and that now have no verdict. True if there were any. */
export async function resubmitImages(topics: TopicClient): Promise<boolean> {
  const [committed] = await topics.committed(STAGE.dedup.name, ["images"]);
  const withVerdict = new Set<string>();
  for await (const { value } of scan(topics, await topics.bounds(["verdicts"]))) withVerdict.add(value.sha256);
  const before = withVerdict.size;
  const append = batching(topics, "images");
  const partitions = (await topics.bounds(["images"])).map((at) => ({ ...at, end: committed?.offset ?? 0 }));
  for await (const { value } of scan(topics, partitions)) {
    if (withVerdict.has(value.sha256) || !redact("images", value, topics.erasures)) continue;
    withVerdict.add(value.sha256);
    await append.add(value);
  }
  await append.flush();
  return withVerdict.size > before;
}

async function* erasedEntries<N extends TopicName>(
  topics: TopicClient,
  found: ErasedData,
  topic: N,
): AsyncGenerator<Entry<N>> {
  for (const { offsets, ...at } of found.records.filter((each) => each.topic === topic)) {
    const [start, last, wanted] = [offsets[0], offsets.at(-1), new Set(offsets)];
    if (start === undefined || last === undefined) continue;
    for await (const entry of scan(topics, [{ ...at, topic, start, end: last + 1 }])) {
      if (wanted.has(entry.offset)) yield entry;
    }
  }
}

async function deleteVectors(project: Project, found: ErasedData): Promise<void> {
  const held = COLLECTIONS.map((collection) => ({
    collection,
    models: new Set<string>(),
    subjects: new Set<string>(),
  }));
  for await (const { value } of erasedEntries(project.topics, found, "vectors")) {
    const ofCollection = held.find(({ collection }) => collection === value.collection);
    ofCollection?.models.add(value.model);
    ofCollection?.subjects.add(value.subject);
  }
  for (const { collection, models, subjects } of held.filter(({ models }) => models.size > 0)) {
    const index = await project.vectors();
    // The log may hold vectors of earlier models too, and a collection refuses all but its own.
    const spaces = [...models].map((model) => ({ collection, model }));
    const space = await Promise.any(spaces.map((each) => index.count(each).then(() => each))).catch(({ errors }) => {
      throw errors[0];
    });
    const all = [...subjects];
    for (let at = 0; at < all.length; at += BATCH) await index.replace(space, all.slice(at, at + BATCH), []);
    index.scrub?.(collection);
  }
}

function batching<N extends TopicName>(
  topics: TopicClient,
  topic: N,
): { add(value: RecordOf<N>): Promise<void>; flush(): Promise<void> } {
  const waiting: RecordOf<N>[] = [];
  const flush = (): Promise<void> => topics.append({ [topic]: waiting.splice(0) });
  return { flush, add: async (value) => (waiting.push(value) >= BATCH ? flush() : undefined) };
}
