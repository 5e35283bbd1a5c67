// Turns each stored page into posts, and tells the frontier of its links and images. The work is done on a worker
// thread (task.ts), by the library in extraction/.
import { bodyOf } from "../../connectors/blobs/blobs.ts";
import { EMBED_PASSAGES } from "../../embedding/encoder.ts";
import { miningSettings, recipeMiss } from "../../extraction/mine.ts";
import { type Delivery, eachRecord, type Processor } from "../../runtime/processor.ts";
import { task } from "../../runtime/threads/task.ts";
import type { Erasures } from "../../schemas/erasures.ts";
import { type CrawlEvent, crawlEvent } from "../../schemas/records/crawl.ts";
import { type ImageLink, type Mined, NOTHING_MINED } from "../../schemas/records/links.ts";
import type { PagePosts } from "../../schemas/records/posts.ts";
import { redact } from "../../schemas/topics.ts";
import type { Services } from "../implement.ts";
import { implement } from "../implement.ts";
import { keepingByMeaning } from "./about.ts";
import type { SignalledPage } from "./crawl-signals/signals.ts";
import { signalSettings } from "./crawl-signals/signals.ts";
import type { mineStored } from "./task.ts";

export const MINER = implement({
  tasks: { mine: task<typeof mineStored>(import.meta.url, "mineStored", { preload: true }), embed: EMBED_PASSAGES },
  create(services): Processor<"pages", "posts" | "rejections" | "crawl-events"> {
    const { settings, blobs, erasures, threads } = services;
    const mine = keepingByMeaning(services.mine, services, services.embed);
    const report = reporter(services);
    return {
      // A page holds its slot until its outputs are durable, so it takes several to keep a thread busy.
      concurrency: threads * 12,
      process: eachRecord(async (delivery: Delivery<"pages">) => {
        const { site, url, fetchedAt, headers, compression, status, rendered, revisit, signedIn } = delivery.value;
        // Copied, because a slice would take the whole buffer that it lies in across to the thread.
        const body = new Uint8Array(await bodyOf(blobs, delivery.value));
        const page = { url, fetchedAt, headers, compression, body, status, rendered, revisit, signedIn };
        const result = await mine({ ...page, ...signalSettings(settings()), settings: miningSettings(settings()) });
        report(site, url, result);
        const { pageKind, threadId, title, posts, links, refusal, images, signals, withheld } = result;
        const subject = { site, url, fetchedAt, generation: delivery.generation };
        const record = { ...subject, threadId, title, posts, signedIn };
        const kept = notErased(record, images, erasures);
        return {
          posts: signals.keepsEarlier ? [] : [record],
          rejections: [
            ...(refusal ? [{ kind: "page" as const, ...subject, ...refusal }] : []),
            ...withheld.map((image) => ({ kind: "image" as const, ...subject, ...image })),
          ],
          "crawl-events": minedEvents(delivery, { pageKind, links, ...kept, ...signals }),
        };
      }),
      abandon: (delivery) => ({
        "crawl-events": minedEvents(delivery, { ...NOTHING_MINED, keepsEarlier: delivery.value.revisit }),
      }),
    };
  },
});

/** The frontier must not count erased posts, nor fetch the images that only they show. */
function notErased(page: PagePosts, images: ImageLink[], erasures: Erasures): Pick<Mined, "keptPosts" | "images"> {
  const posts = redact("posts", page, erasures)?.posts ?? [];
  if (posts === page.posts) return { keptPosts: posts.length, images };
  const shown = new Set(posts.flatMap((post) => post.images.map(({ url }) => url)));
  return { keptPosts: posts.length, images: images.filter(({ url }) => shown.has(url)) };
}

function minedEvents({ value, replayed }: Delivery<"pages">, found: Omit<Mined, "url" | "replayed">): CrawlEvent[] {
  return value.imported ? [] : [crawlEvent(value.site, { mined: { url: value.url, replayed, ...found } })];
}

/** Counts what became of each page, and warns once for each site whose recipe misses posts that are found. */
function reporter({ count, warn }: Services): (site: string, url: string, result: SignalledPage) => void {
  const warned = new Set<string>();
  return (site, url, { pageKind, trials, unfollowed }) => {
    count("page-kind", pageKind);
    for (const { way, found } of trials) count(found ? "found-by" : "fell-through", way);
    for (const [reason, links] of Object.entries(unfollowed)) count("link-unfollowed", reason, links);
    const miss = recipeMiss(url, { trials });
    if (!miss) return;
    count("recipe-missed", pageKind);
    if (!warned.has(site)) warn(miss);
    warned.add(site);
  };
}
