import type { Blobs } from "../../connectors/blobs/blobs.ts";
import { bodyOf } from "../../connectors/blobs/content.ts";
import { miningSettings, recipeMiss } from "../../extraction/mine.ts";
import { type Delivery, eachRecord, type Processor } from "../../runtime/processor.ts";
import { type CrawlEvent, crawlEvent } from "../../schemas/records/crawl.ts";
import { type Mined, NOTHING_MINED } from "../../schemas/records/links.ts";
import type { Settings } from "../../schemas/settings/index.ts";
import { signalSettings } from "./crawl-signals/signals.ts";
import type { MinedPage, MineTask } from "./task.ts";

export interface MinerNeeds {
  settings: () => Settings;
  blobs: Blobs;
  /** Runs `mineStored` on a worker thread. */
  mine: (task: MineTask) => Promise<MinedPage>;
  threads: number;
  count: (event: string, label: string, times?: number) => void;
  warn: (message: string) => void;
}

export function createMiner(needs: MinerNeeds): Processor<"pages", "posts" | "rejections" | "crawl-events"> {
  const report = reporter(needs);
  return {
    // A page holds its place until its outputs are durable, so it takes several to keep a thread busy.
    concurrency: needs.threads * 12,
    process: eachRecord(async (delivery: Delivery<"pages">) => {
      const { site, url, fetchedAt, headers, compression, status, rendered, revisit } = delivery.value;
      const stored = await bodyOf(needs.blobs, delivery.value);
      // A view would take the whole buffer that it lies in across to the thread.
      const body = new Uint8Array(stored);
      const result = await needs.mine({
        url,
        fetchedAt,
        headers,
        compression,
        body,
        ...{ status, rendered, revisit, ...signalSettings(needs.settings()) },
        settings: miningSettings(needs.settings()),
      });
      const { pageKind, threadId, title, posts, links, refusal, images, signals, withheld } = result;
      report(site, url, result);
      const subject = { site, url, fetchedAt, generation: delivery.generation };
      return {
        posts: signals.keepsEarlier ? [] : [{ ...subject, threadId, title, posts, signedIn: delivery.value.signedIn }],
        rejections: [
          ...(refusal ? [{ kind: "page" as const, ...subject, ...refusal }] : []),
          ...withheld.map((image) => ({ kind: "image" as const, ...subject, ...image })),
        ],
        "crawl-events": minedEvents(delivery, { pageKind, keptPosts: posts.length, links, images, ...signals }),
      };
    }),
    abandon: (delivery) => ({
      "crawl-events": minedEvents(delivery, { ...NOTHING_MINED, keepsEarlier: delivery.value.revisit }),
    }),
  };
}

function minedEvents({ value, replayed }: Delivery<"pages">, found: Omit<Mined, "url" | "replayed">): CrawlEvent[] {
  return value.imported ? [] : [crawlEvent(value.site, { mined: { url: value.url, replayed, ...found } })];
}

/** Counts what became of each page, and warns once for each site whose recipe misses posts that another way finds. */
function reporter({ count, warn }: MinerNeeds): (site: string, url: string, result: MinedPage) => void {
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
