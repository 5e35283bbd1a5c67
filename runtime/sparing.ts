import type { Erasures } from "../schemas/erasures.ts";
import { type CrawlEvent, crawlEvent, type Request } from "../schemas/records/crawl.ts";
import type { PagePosts } from "../schemas/records/posts.ts";
import { checkSeed } from "../schemas/seed.ts";
import type { RecordOf, TopicName } from "../schemas/topics.ts";
import { siteOf } from "../schemas/url.ts";
import { sumOf } from "./flow/lag.ts";
import type { Outputs } from "./processor.ts";

type Rule<T> = (value: T, erasures: Erasures) => T | null;

function unlessAbout<T>(value: T, about: { site?: string; url?: string }, erasures: Erasures): T | null {
  return (about.site && erasures.hasSite(about.site)) || (about.url && erasures.hasUrl(about.url)) ? null : value;
}

const lease: Rule<Request> = (request, erasures) =>
  erasures.hasUrl(request.subject) ? null : unlessAbout(request, request, erasures);

/** For the topics in which more than `site` and `url` decides. */
const RULES: { [N in TopicName]?: Rule<RecordOf<N>> } = {
  seeds(seed, erasures) {
    const checked = checkSeed(seed);
    return "problem" in checked ? seed : unlessAbout(seed, { site: siteOf(checked.url), url: checked.url }, erasures);
  },
  "page-requests": lease,
  "image-requests": lease,
  "dead-letters": (letter, erasures) => unlessAbout(letter, letter.subject ?? {}, erasures),
  posts(page, erasures) {
    if (!unlessAbout(page, page, erasures)) return null;
    const posts = page.posts.filter((post) => !erasures.hasPost(page.site, post));
    return posts.length === page.posts.length ? page : { ...page, posts, title: posts.length > 0 ? page.title : null };
  },
  vectors(page, erasures) {
    if (!unlessAbout(page, page, erasures)) return null;
    const items = page.items.filter(({ postId }) => !postId || !erasures.hasPostId(postId));
    if (items.length === page.items.length) return page;
    const chunkBytes = page.floats.length / sumOf(page.items, ({ chunks }) => chunks);
    let end = 0;
    const floats = page.items.flatMap((item) => {
      const start = end;
      end += item.chunks * chunkBytes;
      return items.includes(item) ? [page.floats.subarray(start, end)] : [];
    });
    return { ...page, items, floats: Buffer.concat(floats) };
  },
};

/** What the erasures leave of a record: the same object, a copy with less in it, or nothing. */
export function redact<N extends TopicName>(topic: N, value: RecordOf<N>, erasures: Erasures): RecordOf<N> | null {
  if (erasures.marks.size === 0) return value;
  const rule = RULES[topic] as Rule<RecordOf<N>> | undefined;
  return rule ? rule(value, erasures) : unlessAbout(value, value as object, erasures);
}

/**
 * These are written whatever they hold, and passed over when read. A lease must reach a fetcher to be answered, and the
 * record of a download is how the next `forget` finds its blob.
 */
const ALWAYS_WRITTEN: TopicName[] = ["page-requests", "image-requests", "pages", "images"];

/** What a stage may write of its outputs. */
export function sparedOutputs(outputs: Outputs<TopicName>, erasures: Erasures): Outputs<TopicName> {
  if (erasures.marks.size === 0) return outputs;
  const events = outputs["crawl-events"]?.map((event) => withoutErasedPosts(event, outputs.posts ?? [], erasures));
  const topics = Object.entries({ ...outputs, "crawl-events": events }) as [TopicName, RecordOf<TopicName>[]?][];
  return Object.fromEntries(
    topics.map(([topic, values]) => [
      topic,
      ALWAYS_WRITTEN.includes(topic) ? values : values?.flatMap((value) => redact(topic, value, erasures) ?? []),
    ]),
  );
}

/** The frontier must not count erased posts, nor be sent for the images that only they show. */
function withoutErasedPosts(event: CrawlEvent, pages: PagePosts[], erasures: Erasures): CrawlEvent {
  const { mined } = event;
  const page = mined && pages.find(({ url }) => url === mined.url);
  if (!mined || !page) return event;
  const posts = redact("posts", page, erasures)?.posts ?? [];
  if (posts === page.posts) return event;
  const shown = new Set(posts.flatMap(({ images }) => images.map(({ url }) => url)));
  const images = mined.images.filter(({ url }) => shown.has(url));
  return { ...event, mined: { ...mined, keptPosts: posts.length, images } };
}

/** Turns what a stage says of a record that it gives up on into a final answer, so the frontier does not ask again. */
export function asForgotten(abandoned: Outputs<TopicName>): Outputs<TopicName> {
  const refusal = {
    result: "rejected",
    reason: "forgotten",
    detail: "erased by gleaner forget",
    sentAt: null,
  } as const;
  const events = abandoned["crawl-events"]?.map((event) =>
    event.outcome ? crawlEvent(event.site, { outcome: { ...event.outcome, ...refusal } }) : event,
  );
  return { "crawl-events": events ?? [] };
}
