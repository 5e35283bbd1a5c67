import type { Avro, Infer } from "./avro.ts";
import { idOf, urlId } from "./ids.ts";
import { CrawlEvent, Request, Seed } from "./records/crawl.ts";
import { Detection, Image, UniqueImage, Verdict } from "./records/images.ts";
import { Page } from "./records/pages.ts";
import { PagePosts } from "./records/posts.ts";
import { DeadLetter, Rejection, type Subject } from "./records/rejections.ts";
import { SettingsChange } from "./records/settings.ts";
import { SiteEnding } from "./records/sites.ts";
import { Vectors } from "./records/vectors.ts";
import { siteOf } from "./url.ts";

export interface Topic<T> {
  schema: Avro<T>;
  /** Records with one key share a partition. */
  key(value: T): string;
  /** `forever` for what replay and views read; `brief` for leases, which are worthless once past their deadline. */
  retention: "forever" | "brief";
  /** Others produce to it and may have created it, so its partitions and retention are left to them. */
  door?: true;
  /** One partition, so that "first" has a meaning. */
  single?: true;
  /** The URL to name when a record becomes a dead letter. */
  subject?(value: T): Subject;
}

function topic<T>(schema: Avro<T>, rest: NoInfer<Partial<Topic<T>> & Pick<Topic<T>, "key">>): Topic<T> {
  return { schema, retention: "forever", ...rest };
}

function about(kind: Subject["kind"]): (value: Omit<Subject, "kind">) => Subject {
  return ({ site, url, fetchedAt }) => ({ kind, site, url, fetchedAt });
}

const byUrl = ({ url }: { url: string }): string => urlId(url);
const byBytes = ({ sha256 }: { sha256: string }): string => sha256;

const requests = topic(Request, {
  key: ({ url }) => siteOf(url),
  retention: "brief",
  subject: ({ kind, site, subject, epoch }) => ({
    kind: kind === "image" ? kind : "page",
    site,
    url: subject,
    fetchedAt: epoch,
  }),
});

export const TOPICS = {
  settings: topic(SettingsChange, { key: () => "settings", single: true }),
  seeds: topic(Seed, { key: ({ url }) => url, door: true }),
  "crawl-events": topic(CrawlEvent, { key: ({ site }) => site }),
  "page-requests": requests,
  pages: topic(Page, { key: byUrl, subject: about("page") }),
  posts: topic(PagePosts, { key: byUrl, subject: about("page") }),
  "image-requests": requests,
  images: topic(Image, { key: byUrl, single: true, subject: about("image") }),
  verdicts: topic(Verdict, { key: byBytes, single: true }),
  "unique-images": topic(UniqueImage, { key: byBytes, subject: about("image") }),
  detections: topic(Detection, { key: byBytes, subject: about("image") }),
  vectors: topic(Vectors, { key: ({ subject }) => subject }),
  "site-endings": topic(SiteEnding, { key: ({ site }) => site }),
  rejections: topic(Rejection, { key: ({ kind, url }) => (kind === "seed" ? idOf(url) : urlId(url)) }),
  "dead-letters": topic(DeadLetter, { key: (letter) => `${letter.topic}/${letter.partition}/${letter.offset}` }),
};

export type TopicName = keyof typeof TOPICS;
export type RecordOf<N extends TopicName> = Infer<(typeof TOPICS)[N]["schema"]>;

export const TOPIC_NAMES = Object.keys(TOPICS) as TopicName[];

/** The definition of a topic whose name is known only at run time. */
export function topicNamed<N extends TopicName>(name: N): Topic<RecordOf<N>> {
  return TOPICS[name] as Topic<unknown> as Topic<RecordOf<N>>;
}
