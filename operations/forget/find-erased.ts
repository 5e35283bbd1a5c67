// Finds every stored record and blob that the erasures reach, by each topic's rule in schemas/topics.ts.
import { type Bounds, type Offsets, partitionKey } from "../../connectors/log/log.ts";
import type { Entry } from "../../runtime/processor.ts";
import type { TopicClient } from "../../runtime/topic-client.ts";
import { scan } from "../../runtime/topic-client.ts";
import type { ErasureRule, Erasures } from "../../schemas/erasures.ts";
import { urlId } from "../../schemas/ids.ts";
import { type RecordOf, redact, TOPIC_NAMES, TOPICS, type TopicName, topicNamed } from "../../schemas/topics.ts";

export interface ErasedData {
  /** What stays of a record in `REDACTED_TOPICS` must be appended again before these are erased. */
  records: Offsets<TopicName>[];
  blobKeys: Set<string>;
  pageIds: Set<string>;
  imageIds: Set<string>;
}

/** Topics whose records can lose a part. Every record of such a key is appended again, to keep their order. */
export const REDACTED_TOPICS = TOPIC_NAMES.filter((topic) => "redact" in TOPICS[topic].erasure);
const IMAGE_RESULT_TOPICS = TOPIC_NAMES.filter((topic) => TOPICS[topic].erasure.madeFrom);

const ruleOf = (topic: TopicName): ErasureRule<RecordOf<TopicName>> => topicNamed(topic).erasure;

export async function findErased(topics: TopicClient, names: TopicName[], erasures: Erasures): Promise<ErasedData> {
  // `images` comes last, so that whatever was made from an image has that image within the bounds.
  const bounds = [
    ...(await topics.bounds(names.filter((topic) => topic !== "images"))),
    ...(await topics.bounds<TopicName>(["images"])),
  ];
  const read = <N extends TopicName>(...some: N[]): AsyncGenerator<Entry<N>> =>
    scan(topics, bounds.filter(({ topic }) => some.includes(topic as N)) as Bounds<N>[]);
  const isUntouched = ({ topic, value }: Entry<TopicName>): boolean => redact(topic, value, erasures) === value;

  const [keptBytes, keptDownloads] = [new Set<string>(), new Set<string>()];
  for await (const entry of read("images")) {
    if (!isUntouched(entry)) continue;
    keptBytes.add(entry.value.sha256);
    keptDownloads.add(entry.value.sha256 + urlId(entry.value.url));
  }
  const erasedGroups = new Set<string | null>();
  for await (const entry of read(...IMAGE_RESULT_TOPICS, ...REDACTED_TOPICS)) {
    // A result that was made under an erased URL, or that names an erased original, goes and is made again.
    const image = ruleOf(entry.topic).madeFrom?.(entry.value);
    const isOrphan =
      image &&
      (!keptDownloads.has(image.sha256 + urlId(image.url)) || (image.duplicateOf && !keptBytes.has(image.duplicateOf)));
    if (isOrphan || !isUntouched(entry)) erasedGroups.add(groupOf(entry));
  }

  const records = new Map(bounds.map((at) => [partitionKey(at), { ...at, offsets: [] as number[] }]));
  const [blobKeys, keptBlobs] = [new Set<string>(), new Set<string>()];
  const [pageIds, imageIds] = [new Set<string>(), new Set<string>()];
  for await (const entry of read(...names)) {
    const isErased = !isUntouched(entry) || (erasedGroups.size > 0 && erasedGroups.has(groupOf(entry)));
    for (const key of ruleOf(entry.topic).blobs?.(entry.value) ?? []) (isErased ? blobKeys : keptBlobs).add(key);
    if (!isErased) continue;
    records.get(partitionKey(entry))?.offsets.push(entry.offset);
    if (entry.topic === "pages") pageIds.add(urlId(entry.value.url));
    if (entry.topic === "images") imageIds.add(urlId(entry.value.url));
  }
  for (const key of blobKeys) if (keptBlobs.has(key)) blobKeys.delete(key);
  return { records: [...records.values()], blobKeys, pageIds, imageIds };
}

/** A group is erased together: all results about one image's bytes, or all records of one redacted key. */
function groupOf({ topic, value }: Entry<TopicName>): string | null {
  const rule = ruleOf(topic);
  return rule.madeFrom?.(value).sha256 ?? ("redact" in rule ? `${topic}/${topicNamed(topic).key(value)}` : null);
}
