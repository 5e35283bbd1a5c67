import { type Bounds, type Offsets, partitionKey } from "../../connectors/log/log.ts";
import type { Entry } from "../../runtime/processor.ts";
import { redact } from "../../runtime/sparing.ts";
import type { TopicClient } from "../../runtime/topic-client.ts";
import { scan } from "../../runtime/topic-client.ts";
import { contentKey, facesKey, postsKey, thumbnailKey } from "../../schemas/blob-keys.ts";
import type { Erasures } from "../../schemas/erasures.ts";
import { urlId } from "../../schemas/ids.ts";
import { type RecordOf, type TopicName, topicNamed } from "../../schemas/topics.ts";

/** Their records are keyed by an image's bytes, and name the first URL at which those were seen. */
const OF_BYTES = ["verdicts", "unique-images", "detections"] as const;
/** A sink keeps a copy of the highest record of each key of these. */
export const MIRRORED = ["posts", "vectors"] as const;

/** Everything stored that the erasures reach. */
export interface Survey {
  /** To erase. What the erasures spare of those in `MIRRORED` must first be appended again. */
  records: Offsets<TopicName>[];
  blobKeys: Set<string>;
  pageIds: Set<string>;
  imageIds: Set<string>;
}

export async function survey(topics: TopicClient, names: TopicName[], erasures: Erasures): Promise<Survey> {
  // `images` comes last, so that whatever was made from an image has that image within the bounds.
  const bounds = [
    ...(await topics.bounds(names.filter((topic) => topic !== "images"))),
    ...(await topics.bounds<TopicName>(["images"])),
  ];
  const read = <N extends TopicName>(...names: N[]): AsyncGenerator<Entry<N>> =>
    scan(topics, bounds.filter(({ topic }) => names.includes(topic as N)) as Bounds<N>[]);
  const isWhole = ({ topic, value }: Entry<TopicName>): boolean => redact(topic, value, erasures) === value;

  const [keptBytes, keptSightings] = [new Set<string>(), new Set<string>()];
  for await (const entry of read("images")) {
    if (!isWhole(entry)) continue;
    keptBytes.add(entry.value.sha256);
    keptSightings.add(entry.value.sha256 + urlId(entry.value.url));
  }
  // Bytes that were judged under an erased URL, or to be a copy of an erased original, are judged again.
  const tainted = new Set<string>();
  for await (const entry of read(...OF_BYTES)) {
    const { sha256, url } = entry.value;
    const original = entry.topic === "verdicts" ? entry.value.duplicateOf : null;
    if (!isWhole(entry) || !keptSightings.has(sha256 + urlId(url)) || (original && !keptBytes.has(original))) {
      tainted.add(sha256);
    }
  }
  for await (const entry of read(...MIRRORED)) if (!isWhole(entry)) tainted.add(mirrorOf(entry));

  const records = new Map(bounds.map((place) => [partitionKey(place), { ...place, offsets: [] as number[] }]));
  const found: Survey = {
    records: [...records.values()],
    blobKeys: new Set(),
    pageIds: new Set(),
    imageIds: new Set(),
  };
  const keptBlobs = new Set<string>();
  for await (const entry of read(...names)) {
    const isDoomed = !isWhole(entry) || (tainted.size > 0 && tainted.has(subjectOf(entry)));
    for (const key of blobsOf(entry)) (isDoomed ? found.blobKeys : keptBlobs).add(key);
    if (!isDoomed) continue;
    records.get(partitionKey(entry))?.offsets.push(entry.offset);
    if (entry.topic === "pages") found.pageIds.add(urlId(entry.value.url));
    if (entry.topic === "images") found.imageIds.add(urlId(entry.value.url));
  }
  for (const key of found.blobKeys) if (keptBlobs.has(key)) found.blobKeys.delete(key);
  return found;
}

function mirrorOf({ topic, value }: Entry<(typeof MIRRORED)[number]>): string {
  return `${topic}/${topicNamed(topic).key(value as RecordOf<typeof topic>)}`;
}

function subjectOf(entry: Entry<TopicName>): string {
  if (entry.topic === "posts" || entry.topic === "vectors") return mirrorOf(entry);
  return OF_BYTES.some((topic) => topic === entry.topic) && "sha256" in entry.value ? entry.value.sha256 : "";
}

/** The blobs that exist for a record's sake. */
function blobsOf({ topic, value }: Entry<TopicName>): string[] {
  if (topic === "pages") return value.bodySha256 ? [contentKey(value.bodySha256)] : [];
  if (topic === "posts") return [postsKey(urlId(value.url))];
  if (topic === "images") return [contentKey(value.sha256), thumbnailKey(value.sha256)];
  if (topic !== "detections") return [];
  return [facesKey(value.sha256), ...(value.faces ?? []).flatMap(({ crop }) => (crop ? contentKey(crop) : []))];
}
