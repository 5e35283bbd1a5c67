import type { Blobs } from "../../connectors/blobs/blobs.ts";
import { getContent } from "../../connectors/blobs/content.ts";
import { type Delivery, eachRecord, type Processor } from "../../runtime/processor.ts";
import { type CrawlEvent, crawlEvent } from "../../schemas/records/crawl.ts";
import type { Mined } from "../../schemas/records/links.ts";
import type { Settings } from "../../schemas/settings/index.ts";
import type { MineResult, MineTask } from "./task.ts";

export interface MinerNeeds {
  settings: () => Settings;
  blobs: Blobs;
  /** Runs `mineStored` on a worker thread. */
  mine: (task: MineTask) => Promise<MineResult>;
  threads: number;
  count: (event: string, label: string) => void;
  warn: (message: string) => void;
}

export function createMiner(needs: MinerNeeds): Processor<"pages", "posts" | "rejections" | "crawl-events"> {
  return {
    // A second task for each thread keeps it busy while a result travels.
    concurrency: needs.threads * 2,
    process: eachRecord(async (delivery: Delivery<"pages">) => {
      const { site, url, fetchedAt, headers, compression, bodySha256 } = delivery.value;
      const stored = delivery.value.body ?? (await getContent(needs.blobs, bodySha256 ?? ""));
      // A view would take the whole buffer that it lies in across to the thread.
      const body = new Uint8Array(stored);
      const { keywords, images } = needs.settings();
      const result = await needs.mine({ url, fetchedAt, headers, compression, body, settings: { keywords, images } });
      const { pageKind, threadId, title, posts, links, refusal } = result;
      needs.count("page-kind", pageKind);
      const subject = { site, url, fetchedAt, generation: delivery.generation };
      return {
        posts: [{ ...subject, threadId, title, posts }],
        rejections: refusal ? [{ kind: "page", ...subject, ...refusal }] : [],
        "crawl-events": [minedEvent(delivery, { pageKind, keptPosts: posts.length, links, images: result.images })],
      };
    }),
    abandon: (delivery) => ({
      "crawl-events": [minedEvent(delivery, { pageKind: "other", keptPosts: 0, links: [], images: [] })],
    }),
  };
}

function minedEvent({ value, replayed }: Delivery<"pages">, found: Omit<Mined, "url" | "replayed">): CrawlEvent {
  return crawlEvent(value.site, { mined: { url: value.url, replayed, ...found } });
}
