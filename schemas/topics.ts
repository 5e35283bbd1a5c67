// Every topic: its record, key, retention and rule for erasure. topology/index.ts says which stages read and write it.
import type { Avro, Infer } from "./avro.ts";
import { contentKey, facesKey, postsKey, thumbnailKey } from "./blob-keys.ts";
import type { ErasureRule } from "./erasures.ts";
import { type Erasures, isOfErasedSource, redactPosts, redactVectors } from "./erasures.ts";
import { idOf, urlId } from "./ids.ts";
import { CrawlEvent, Request, Seed, SiteEnding } from "./records/crawl.ts";
import { Detection, Image, UniqueImage, Verdict } from "./records/images.ts";
import { Page } from "./records/pages.ts";
import { PagePosts } from "./records/posts.ts";
import { DeadLetter, Rejection, type Subject } from "./records/rejections.ts";
import { SettingsChange } from "./records/settings.ts";
import { Vectors } from "./records/vectors.ts";
import { checkSeed } from "./seed.ts";
import { siteOf } from "./url.ts";

export interface Topic<T> {
  schema: Avro<T>;
  /** Records with one key share a partition. */
  key(value: T): string;
  erasure: ErasureRule<T>;
  /** Records are kept for ever, since replay and views read them again. Only leases, which expire, are not. */
  shortRetention?: true;
  /** Other programs produce to it and may have created it, so its partitions and retention are not checked. */
  external?: true;
  /** It has one partition, so that its records have one order. */
  single?: true;
  /** The URL to name when a record becomes a dead letter. */
  subject?(value: T): Subject;
}

function topic<T>(schema: Avro<T>, rest: NoInfer<Omit<Topic<T>, "schema">>): Topic<T> {
  return { schema, ...rest };
}

function about(kind: Subject["kind"]): (value: Omit<Subject, "kind">) => Subject {
  return ({ site, url, fetchedAt }) => ({ kind, site, url, fetchedAt });
}

const byUrl = ({ url }: { url: string }): string => urlId(url);
const byBytes = ({ sha256 }: { sha256: string }): string => sha256;

const WITH_SOURCE = { isErased: isOfErasedSource };
const WITH_IMAGE = { ...WITH_SOURCE, madeFrom: <T>(value: T): T => value };
/** The record of a download is written even if it is erased, because it is how the next `forget` finds the blob. */
const DOWNLOAD = { ...WITH_SOURCE, writtenAnyway: true } as const;

const requests = topic(Request, {
  key: ({ url }) => siteOf(url),
  shortRetention: true,
  subject: ({ kind, site, subject: url, epoch }) => ({
    kind: kind === "image" ? kind : "page",
    site,
    url,
    fetchedAt: epoch,
  }),
  erasure: {
    isErased: (request, erasures) => erasures.hasUrl(request.subject) || isOfErasedSource(request, erasures),
    // The frontier waits for an outcome, so the lease must reach a fetcher, which refuses it.
    writtenAnyway: true,
  },
});

function isErasedSeed(seed: Seed, erasures: Erasures): boolean {
  const checked = checkSeed(seed);
  return !("problem" in checked) && isOfErasedSource({ site: siteOf(checked.url), url: checked.url }, erasures);
}

export const TOPICS = {
  settings: topic(SettingsChange, { key: () => "settings", single: true, erasure: { isErased: () => false } }),
  seeds: topic(Seed, { key: ({ url }) => url, external: true, erasure: { isErased: isErasedSeed } }),
  "crawl-events": topic(CrawlEvent, { key: ({ site }) => site, erasure: WITH_SOURCE }),
  "page-requests": requests,
  pages: topic(Page, {
    key: byUrl,
    subject: about("page"),
    erasure: { ...DOWNLOAD, blobs: ({ bodySha256 }) => (bodySha256 ? [contentKey(bodySha256)] : []) },
  }),
  posts: topic(PagePosts, {
    key: byUrl,
    subject: about("page"),
    erasure: { redact: redactPosts, blobs: ({ url }) => [postsKey(urlId(url))] },
  }),
  "image-requests": requests,
  images: topic(Image, {
    key: byUrl,
    single: true,
    subject: about("image"),
    erasure: { ...DOWNLOAD, blobs: ({ sha256 }) => [contentKey(sha256), thumbnailKey(sha256)] },
  }),
  verdicts: topic(Verdict, { key: byBytes, single: true, erasure: WITH_IMAGE }),
  "unique-images": topic(UniqueImage, { key: byBytes, subject: about("image"), erasure: WITH_IMAGE }),
  detections: topic(Detection, {
    key: byBytes,
    subject: about("image"),
    erasure: {
      ...WITH_IMAGE,
      blobs: ({ sha256, faces }) => [
        facesKey(sha256),
        ...(faces ?? []).flatMap(({ crop }) => (crop ? contentKey(crop) : [])),
      ],
    },
  }),
  vectors: topic(Vectors, { key: ({ subject }) => subject, erasure: { redact: redactVectors } }),
  "site-endings": topic(SiteEnding, { key: ({ site }) => site, erasure: WITH_SOURCE }),
  rejections: topic(Rejection, { key: subjectId, erasure: WITH_SOURCE }),
  "dead-letters": topic(DeadLetter, {
    key: (letter) => `${letter.topic}/${letter.partition}/${letter.offset}`,
    erasure: { isErased: ({ subject }, erasures) => isOfErasedSource(subject ?? {}, erasures) },
  }),
};

export type TopicName = keyof typeof TOPICS;
export type RecordOf<N extends TopicName> = Infer<(typeof TOPICS)[N]["schema"]>;

export const TOPIC_NAMES = Object.keys(TOPICS) as TopicName[];

/** The definition of a topic whose name is known only at run time. */
export function topicNamed<N extends TopicName>(name: N): Topic<RecordOf<N>> {
  return TOPICS[name] as Topic<unknown> as Topic<RecordOf<N>>;
}

/** What the erasures leave of a record: the same object, a copy with less in it, or null. */
export function redact<N extends TopicName>(name: N, value: RecordOf<N>, erasures: Erasures): RecordOf<N> | null {
  if (erasures.marks.size === 0) return value;
  const rule = topicNamed(name).erasure;
  if ("redact" in rule) return rule.redact(value, erasures);
  return rule.isErased(value, erasures) ? null : value;
}

/** The id of what a rejection or a dead letter is about. A bad seed is no URL, so it is hashed as it was given. */
export function subjectId({ kind, url }: Subject): string {
  return kind === "seed" ? idOf(url) : urlId(url);
}
