import type { Outputs } from "../../runtime/processor.ts";
import type { Refusal } from "../../schemas/reasons/index.ts";
import { crawlEvent, type Outcome, type Request, type RequestKind } from "../../schemas/records/crawl.ts";
import type { Lane } from "./policy.ts";
import { MAX_REDIRECTS } from "./policy.ts";
import type { UrlRow } from "./tables.ts";

export const REQUEST_TOPICS = { page: "page-requests", image: "image-requests" } as const;

export type FrontierTopic = (typeof REQUEST_TOPICS)[Lane] | "rejections" | "crawl-events";

/** What the scheduler emits in one tick. */
export class Emitted {
  readonly outputs: Required<Outputs<FrontierTopic>> = {
    "page-requests": [],
    "image-requests": [],
    rejections: [],
    "crawl-events": [],
  };

  requests(lane: Lane): Request[] {
    return this.outputs[REQUEST_TOPICS[lane]];
  }

  lease(
    lane: Lane,
    row: UrlRow,
    { retries, ...terms }: Pick<Request, "site" | "kind" | "gapMs" | "epoch" | "deadline"> & { retries: number },
  ): void {
    this.requests(lane).push({
      ...terms,
      subject: row.subject,
      step: row.step,
      url: row.hop ?? row.subject,
      seeded: !!row.seeded,
      redirectsLeft: Math.max(0, MAX_REDIRECTS - row.redirects),
      retriesLeft: Math.max(0, retries - row.retries),
      hasFallback: row.fallback !== null,
    });
  }

  /** Settles a URL without asking its host. */
  refuse(
    site: string,
    kind: Lane & RequestKind,
    row: UrlRow,
    refusal: Refusal,
    result: Outcome["result"],
    at: number,
  ): void {
    const { subject, step } = row;
    const unasked = { location: null, hostFault: false, retryAfterMs: null, robotsTxt: null, sentAt: null };
    if (!row.fallback)
      this.outputs.rejections.push({ kind, site, url: subject, ...refusal, fetchedAt: at, generation: 0 });
    this.outputs["crawl-events"].push(
      crawlEvent(site, { outcome: { kind, subject, step, result, ...refusal, ...unasked, at } }),
    );
  }

  expireRobots(site: string, origin: string): void {
    this.outputs["crawl-events"].push(crawlEvent(site, { robotsExpired: origin }));
  }
}
