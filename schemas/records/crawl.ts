import type { Infer } from "../avro.ts";
import { array, boolean, double, int, long, nullable, record, string, timestamp, withDefault, word } from "../avro.ts";
import { REASON_NAMES } from "../reasons.ts";
import { Mined } from "./links.ts";

/** Limits that a seed sets for its own site. Null leaves the project's setting in force. */
const siteLimits = { depth: nullable(int), maxPages: nullable(int), rate: nullable(double), priority: nullable(int) };

export const Seed = record("Seed", { url: string, ...siteLimits });
export type Seed = Infer<typeof Seed>;

/** `tdmrep` is an origin's TDM reservation file. A `probe` refetches a good page, to test whether we are blocked. */
const kind = word(["page", "image", "robots", "tdmrep", "sitemap", "feed", "probe"]);

/** Tells whether a page, sitemap or feed has changed. The digest is for servers that give no validator. */
const Version = record("Version", { etag: nullable(string), lastModified: nullable(string), digest: string });
export type Version = Infer<typeof Version>;

/** Identifies one attempt at a URL. `step` counts redirects and retries, so a late earlier outcome is ignored. */
const attempt = { kind, subject: string, step: int };

/** A lease: permission to send one HTTP request before the deadline. `subject` is the URL before any redirect. */
export const Request = record("Request", {
  site: string,
  ...attempt,
  url: string,
  seeded: boolean,
  redirectsLeft: int,
  retriesLeft: int,
  /** There is another URL to try for this subject, so a failure is not yet a rejection. */
  hasFallback: boolean,
  /** The URL is a guess, such as /sitemap.xml, so a failure is not a rejection. */
  guessed: withDefault(boolean, false),
  /** The page has been stored before. */
  revisit: withDefault(boolean, false),
  /** An earlier try failed. */
  retried: withDefault(boolean, false),
  /** The stored version, for a conditional request. */
  version: nullable(Version),
  /** Run the page's scripts in a browser. */
  render: withDefault(boolean, false),
  /** The crawl delay: the least time between two requests to the host. */
  gapMs: int,
  /** When the issuing scheduler took over. A later epoch cancels the site's earlier leases. */
  epoch: timestamp,
  deadline: timestamp,
});
export type Request = Infer<typeof Request>;
export type RequestKind = Request["kind"];

export const Outcome = record("Outcome", {
  ...attempt,
  /**
   * `rejected` is final. `retry` may succeed later. `failed` has no retries left until the next crawl. `offline` means
   * that our own network is down, and uses no retry. `set-aside` lasts until the settings, seeds or robots.txt change.
   * `other-kind` is a seed that turns out to be an image or a feed, as `detail` says.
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
  /** The host is at fault, not the URL, so the whole host backs off. */
  hostFault: boolean,
  retryAfterMs: nullable(long),
  robotsTxt: nullable(string),
  /** The rules of a tdmrep.json, as JSON. */
  tdmRules: nullable(string),
  version: nullable(Version),
  /** From sending the request to receiving the response headers. */
  latencyMs: nullable(int),
  /** Null when the frontier rejected the URL without sending a request. */
  sentAt: nullable(timestamp),
  at: timestamp,
});
export type Outcome = Infer<typeof Outcome>;

export const ListedUrl = record("ListedUrl", {
  url: string,
  modifiedAt: nullable(timestamp),
  /** The URL is another sitemap. */
  nested: boolean,
});
export type ListedUrl = Infer<typeof ListedUrl>;

/** A batch of the URLs in a sitemap or feed. Batches come before the outcome of the attempt. */
export const Listed = record("Listed", { ...attempt, urls: array(ListedUrl) });
export type Listed = Infer<typeof Listed>;

/** A recrawl: `refresh` looks for changes, `failed` retries failures, `denied` retries forbidden and login pages. */
export const Recrawl = record("Pass", { over: word(["refresh", "failed", "denied"]), at: timestamp });
export type Recrawl = Infer<typeof Recrawl>;

/** Everything that the frontier knows. Exactly one of the members after `site` is set. */
export const CrawlEvent = record("CrawlEvent", {
  site: string,
  seeded: nullable(Seed),
  outcome: nullable(Outcome),
  mined: nullable(Mined),
  listed: nullable(Listed),
  pass: nullable(Recrawl),
  /** The new digest of the URL filter settings, after they changed. */
  filters: nullable(string),
  /** The origin whose robots.txt is too old to trust. */
  robotsExpired: nullable(string),
  /** When a crawl resumed the site. Parked and failed URLs are then tried. */
  resumedAt: nullable(timestamp),
  /** The operator has paused the site, or unpaused it. */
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

/** A site has nothing left to fetch or mine, so all its records are in `posts` and `images`. */
export const SiteEnding = record("SiteEnding", {
  site: string,
  state: word(["complete", "limited", "blocked", "unreachable"]),
  /** The settings that stopped a limited site. */
  limits: array(string),
  /** Why it is blocked or unreachable. */
  reason: nullable(word(REASON_NAMES)),
  detail: nullable(string),
  pages: long,
  posts: long,
  images: long,
  at: timestamp,
  /** The offset of the site's last record in `crawl-events`. With `site` and `state`, it identifies duplicates. */
  sequence: long,
});
export type SiteEnding = Infer<typeof SiteEnding>;
