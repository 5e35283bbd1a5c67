import { boolean, double, type Infer, int, long, nullable, record, string, timestamp, word } from "../avro.ts";
import { REASON_NAMES } from "../reasons/index.ts";
import { Mined } from "./links.ts";

/** Limits that a seed sets for its own site. Null leaves the project's setting in force. */
const siteLimits = { depth: nullable(int), maxPages: nullable(int), rate: nullable(double) };

export const Seed = record("Seed", { url: string, ...siteLimits });
export type Seed = Infer<typeof Seed>;

/** Names one try at one URL. `step` counts its redirects and retries, so a late answer to an earlier try is ignored. */
const attempt = { kind: word(["page", "image", "robots"]), subject: string, step: int };

/** A lease: leave to make one HTTP request before the deadline. `subject` is the URL before any redirect. */
export const Request = record("Request", {
  site: string,
  ...attempt,
  url: string,
  seeded: boolean,
  redirectsLeft: int,
  retriesLeft: int,
  /** There is another URL to try for this subject, so a failure is not yet a rejection. */
  hasFallback: boolean,
  /** The least time between two requests to the host. */
  gapMs: int,
  /** When the scheduler that gave the lease took over. A later epoch voids the earlier leases of the site. */
  epoch: timestamp,
  deadline: timestamp,
});
export type Request = Infer<typeof Request>;
export type RequestKind = Request["kind"];

export const Outcome = record("Outcome", {
  ...attempt,
  /**
   * `rejected` is final. `retry` may pass on another try. `failed` is a retry with no tries left, which the next crawl
   * takes up again. `offline` blames our own network, so it costs no try.
   */
  result: word(["fetched", "redirect", "rejected", "retry", "failed", "offline"]),
  reason: nullable(word(REASON_NAMES)),
  detail: nullable(string),
  location: nullable(string),
  /** The fault lies with the host rather than the URL, so the whole host rests. */
  hostFault: boolean,
  retryAfterMs: nullable(long),
  robotsTxt: nullable(string),
  /** When the request left. Null when the frontier refused it without asking. */
  sentAt: nullable(timestamp),
  at: timestamp,
});
export type Outcome = Infer<typeof Outcome>;

/** Everything that the frontier knows. Exactly one of the members after `site` is set. */
export const CrawlEvent = record("CrawlEvent", {
  site: string,
  seeded: nullable(Seed),
  outcome: nullable(Outcome),
  mined: nullable(Mined),
  /** The origin whose robots.txt is too old to trust. */
  robotsExpired: nullable(string),
  /** When a crawl took the site up again: what was parked or had failed is tried. */
  resumedAt: nullable(timestamp),
  /** The operator has paused the site, or let it go on. */
  paused: nullable(boolean),
});
export type CrawlEvent = Infer<typeof CrawlEvent>;

export function crawlEvent(site: string, member: Partial<Omit<CrawlEvent, "site">>): CrawlEvent {
  return {
    site,
    seeded: null,
    outcome: null,
    mined: null,
    robotsExpired: null,
    resumedAt: null,
    paused: null,
    ...member,
  };
}
