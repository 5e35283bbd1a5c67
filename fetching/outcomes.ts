import type { Outputs } from "../runtime/processor.ts";
import { crawlEvent, type Outcome, type Request } from "../schemas/records/crawl.ts";
import type { Rejection } from "../schemas/records/rejections.ts";

/** What a visit came to: an outcome, less what the lease and the clock supply. */
export type FetchResult = Pick<Outcome, "result"> &
  Partial<Omit<Outcome, "kind" | "subject" | "step" | "sentAt" | "at">>;

export type OutcomeRecords = Outputs<"rejections" | "crawl-events">;

type Attempt = Pick<Request, "site" | "kind" | "subject" | "step" | "seeded" | "guessed" | "hasFallback">;

const BLANK = {
  reason: null,
  detail: null,
  location: null,
  hostFault: false,
  retryAfterMs: null,
  robotsTxt: null,
  tdmRules: null,
  version: null,
  latencyMs: null,
};

/** A sitemap or a feed that a site names and does not serve may hide pages, so it is accounted for as one. */
const REJECTED_AS: Partial<Record<Request["kind"], Rejection["kind"]>> = {
  page: "page",
  image: "image",
  sitemap: "page",
  feed: "page",
};

/** The one outcome of a try, with a rejection when this is the last word on its subject. */
export function outcomeRecords(
  attempt: Attempt,
  fetched: FetchResult,
  sentAt: number | null,
  at: number,
): OutcomeRecords {
  const { site, subject, step } = attempt;
  const outcome: Outcome = { kind: attempt.kind, subject, step, ...BLANK, ...fetched, sentAt, at };
  const events = { "crawl-events": [crawlEvent(site, { outcome })] };
  const { result, reason, detail } = outcome;
  const kind = attempt.kind === "image" && attempt.seeded ? "seeded-image" : REJECTED_AS[attempt.kind];
  if (!reason || !kind || result === "retry" || result === "offline" || attempt.guessed || attempt.hasFallback) {
    return events;
  }
  const rejection = { kind, site, url: subject, reason, detail: detail ?? "", fetchedAt: at, generation: 0 };
  return { rejections: [rejection], ...events };
}

/** Ends a lease that became a dead letter, so that the frontier does not wait for it. The dead letter names the URL. */
export function abandon(request: Request, error: string, at: number = Date.now()): Outputs<"crawl-events"> {
  const accounts = outcomeRecords(request, { result: "failed", reason: "dead-letter", detail: error }, at, at);
  return { "crawl-events": accounts["crawl-events"] };
}
