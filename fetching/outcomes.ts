import type { Outputs } from "../runtime/processor.ts";
import { crawlEvent, type Outcome, type Request } from "../schemas/records/crawl.ts";
import { KINDS } from "./request-kinds.ts";

/** An outcome without the fields that the lease and the clock supply. */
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

/** The event that tells the frontier of one attempt, with a rejection if the URL will not be tried again. */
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
  const kind = attempt.kind === "image" && attempt.seeded ? "seeded-image" : KINDS[attempt.kind].rejectedAs;
  if (!reason || !kind || result === "retry" || result === "offline" || attempt.guessed || attempt.hasFallback) {
    return events;
  }
  const rejection = { kind, site, url: subject, reason, detail: detail ?? "", fetchedAt: at, generation: 0 };
  return { rejections: [rejection], ...events };
}
