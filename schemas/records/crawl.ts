import {
  array,
  boolean,
  double,
  type Infer,
  int,
  long,
  nullable,
  record,
  string,
  timestamp,
  withDefault,
  word,
} from "../avro.ts";
import { REASON_NAMES } from "../reasons.ts";
import { Mined } from "./links.ts";

/** Limits that a seed sets for its own site. Null leaves the project's setting in force. */
const siteLimits = { depth: nullable(int), maxPages: nullable(int), rate: nullable(double), priority: nullable(int) };

export const Seed = record("Seed", { url: string, ...siteLimits });
export type Seed = Infer<typeof Seed>;

/** `tdmrep` is an origin's file of TDM reservations. A `probe` asks again for a page that was served, to see if it still is. */
const kind = word(["page", "image", "robots", "tdmrep", "sitemap", "feed", "probe"]);

/** Tells whether a page, sitemap or feed has changed. The digest is for servers that give no validator. */
const Version = record("Version", { etag: nullable(string), lastModified: nullable(string), digest: string });
export type Version = Infer<typeof Version>;

/** Names one try at one URL. `step` counts its redirects and retries, so a late answer to an earlier try is ignored. */
const attempt = { kind, subject: string, step: int };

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
  /** Nothing says that the URL exists, so a failure is no rejection. */
  guessed: withDefault(boolean, false),
  /** The page has been stored before. */
  revisit: withDefault(boolean, false),
  /** An earlier try failed. */
  retried: withDefault(boolean, false),
  /** The stored version, when it need not be sent again. */
  version: nullable(Version),
  /** Run the page's scripts in a browser. */
  render: withDefault(boolean, false),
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
   * takes up again. `offline` blames our own network, so it costs no try. `set-aside` stands until the settings, the
   * seeds or robots.txt change. `other-kind` is a seed that turns out to be what `detail` says: an image or a feed.
   */
  result: word([
    "fetched",
    "unchanged",
    "redirect",
    "other-kind",
    "rejected",
    "set-aside",
    "retry",
    "failed",
    "offline",
  ]),
  reason: nullable(word(REASON_NAMES)),
  detail: nullable(string),
  location: nullable(string),
  /** The fault lies with the host rather than the URL, so the whole host rests. */
  hostFault: boolean,
  retryAfterMs: nullable(long),
  robotsTxt: nullable(string),
  /** The rules of a tdmrep.json, as JSON. */
  tdmRules: nullable(string),
  version: nullable(Version),
  /** From sending the request to the head of its answer. */
  latencyMs: nullable(int),
  /** When the request left. Null when the frontier refused it without asking. */
  sentAt: nullable(timestamp),
  at: timestamp,
});
export type Outcome = Infer<typeof Outcome>;

export const ListedUrl = record("ListedUrl", {
  url: string,
  modifiedAt: nullable(timestamp),
  /** It is a further sitemap. */
  nested: boolean,
});
export type ListedUrl = Infer<typeof ListedUrl>;

/** Some of the URLs that one try at a sitemap or a feed gave. They come before its outcome. */
export const Listed = record("Listed", { ...attempt, urls: array(ListedUrl) });
export type Listed = Infer<typeof Listed>;

/**
 * A further pass over a site. `refresh` asks what has changed, `failed` tries what had failed and nothing else, and
 * `denied` tries what was forbidden or behind a login.
 */
export const Pass = record("Pass", { over: word(["refresh", "failed", "denied"]), at: timestamp });
export type Pass = Infer<typeof Pass>;

/** Everything that the frontier knows. Exactly one of the members after `site` is set. */
export const CrawlEvent = record("CrawlEvent", {
  site: string,
  seeded: nullable(Seed),
  outcome: nullable(Outcome),
  mined: nullable(Mined),
  listed: nullable(Listed),
  pass: nullable(Pass),
  /** A digest of the settings by which URLs are set aside, which have changed. */
  filters: nullable(string),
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
    listed: null,
    pass: null,
    filters: null,
    robotsExpired: null,
    resumedAt: null,
    paused: null,
    ...member,
  };
}
