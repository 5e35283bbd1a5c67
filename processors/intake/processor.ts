import type { Processor } from "../../runtime/processor.ts";
import { type CrawlEvent, crawlEvent } from "../../schemas/records/crawl.ts";
import type { Rejection } from "../../schemas/records/rejections.ts";
import { checkSeed, withoutCredentials } from "../../schemas/seed.ts";
import { siteOf } from "../../schemas/url.ts";
import { implement } from "../implement.ts";

/** Checks seeds from any producer, and keys them by site for the frontier. A seed grants no access to an address. */
export const INTAKE = implement({
  create(): Processor<"seeds", "rejections" | "crawl-events"> {
    return {
      concurrency: 1,
      batch: { size: 1000, waitMs: 0 },
      async process(deliveries) {
        const at = Date.now();
        const rejections: Rejection[] = [];
        const seeded: CrawlEvent[] = [];
        for (const { value, generation } of deliveries) {
          const seed = checkSeed(value);
          if ("problem" in seed) {
            const subject = { kind: "seed", site: "", url: withoutCredentials(value.url), fetchedAt: at } as const;
            rejections.push({ ...subject, reason: "bad-seed", detail: seed.problem, generation });
          } else {
            seeded.push(crawlEvent(siteOf(seed.url), { seeded: seed }));
          }
        }
        const resumed = [...new Set(seeded.map(({ site }) => site))].map((site) => crawlEvent(site, { resumedAt: at }));
        return { rejections, "crawl-events": [...resumed, ...seeded] };
      },
    };
  },
});
