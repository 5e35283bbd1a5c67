// The frontier's tables: sites, their origins, and every URL with its state. They cache the fold of `crawl-events`.
import type { Reason } from "../../../schemas/reasons.ts";
import { PackedRows } from "./packed-rows.ts";

/** Leases are not logged, so a URL that is being fetched is still waiting or delayed. */
export const State = {
  waiting: 0,
  /** Failed, and to be tried again at `notBefore`. */
  delayed: 1,
  /** Found by a replay. The next crawl takes it up. */
  parked: 2,
  /** Out of tries. The next crawl takes it up. */
  failed: 3,
  fetched: 4,
  rejected: 5,
  redirected: 6,
  /** Refused by a rule that can change, and judged again when one does. */
  setAside: 7,
  /** Forbidden, or behind a login. */
  denied: 8,
} as const;

/** SQLite uses a partial index only for a query that repeats its condition word for word. */
export const UNFINISHED = `state < ${State.fetched}`;
export const WITHHELD = `state >= ${State.setAside}`;

/** The rank of seeds and of the sample. Every other URL is ranked by its depth. */
export const FIRST_RANK = -1;
/** The rank of what is asked for again, which `--max-pages` and the like do not hold back. */
export const AGAIN_RANK = -2;
/** The depth of what only a sitemap leads to: behind every linked page, and beyond any `--depth`. */
export const UNLINKED_DEPTH = 1_000_000;

/** What may keep a URL from being fetched, by the least restrictive link that has led to it. */
export const Restriction = {
  none: 0,
  /** A plain link on a site whose seeds have paths. It is in scope only under one of them. */
  outside: 1,
  nofollow: 2,
  /** No link names it. */
  guessed: 3,
} as const;

export interface SiteRow {
  id: number;
  name: string;
  depth: number | null;
  maxPages: number | null;
  rate: number | null;
  priority: number | null;
  pages: number;
  mined: number;
  posts: number;
  images: number;
  lastFetchAt: number;
  paused: number;
  /** A seed names the whole site. */
  whole: number;
  /** The `filtersDigest` under which its URLs were set aside. */
  filters: string;
  /** Only what had failed is fetched. */
  retrying: number;
  refreshedAt: number;
  /** Whether any page has been a thread or an article, and how many logins have been asked for since the last. */
  hasContent: number;
  logins: number;
  /** Rendered pages that came out with something to read or follow, and that came out empty. */
  rendersHelped: number;
  rendersWasted: number;
  /** Why a seed gave no page. */
  seedReason: Reason | null;
  seedDetail: string | null;
}

/** A scheme, host and port, as one site sees it. robots.txt is read, and failures are counted, per origin. */
export interface OriginRow {
  id: number;
  site: number;
  name: string;
  robotsAt: number | null;
  tdmrepAt: number | null;
  failures: number;
  /** Pages in a row that were denied or failed for good. */
  refusals: number;
  /** A moving average. */
  latencyMs: number;
  /** How many times slower than asked the origin is crawled, after errors. */
  slowdown: number;
  backoffUntil: number;
  lastSentAt: number;
  /** The id of the last page that it served, or 0. */
  lastServed: number;
  /** Set once the origin is given up until the next crawl. */
  downReason: Reason | null;
  downDetail: string | null;
  /** A digest of its robots.txt and tdmrep.json, under which origins with the same rules share one parse. */
  rules: string;
}

export interface UrlRow {
  id: number;
  site: number;
  kind: number;
  /** The URL as it was found, before any redirect. */
  subject: string;
  /** Where the next request goes, after a redirect or a fallback. */
  currentUrl: string | null;
  fallback: string | null;
  origin: number;
  state: number;
  depth: number;
  rank: number;
  seeded: number;
  /** Counts the attempts, so that a late outcome of an earlier one is ignored. */
  step: number;
  retries: number;
  redirects: number;
  notBefore: number;
  /** Null until the page is mined. */
  posts: number | null;
  /** It has been fetched, and counts against its site's limit. */
  stored: number;
  render: number;
  restriction: number;
  /** How many pages in a row on the way to it were duplicates. For a sitemap, how deeply it is nested. */
  duplicateRun: number;
}

const ID = "INTEGER PRIMARY KEY";
const REQUIRED = "INTEGER NOT NULL";
const ZERO = `${REQUIRED} DEFAULT 0`;
const EMPTY = "TEXT NOT NULL DEFAULT ''";

// biome-ignore format: a list of columns
export const SITES = new PackedRows<SiteRow>({
  id: ID, name: "TEXT NOT NULL UNIQUE", depth: "INTEGER", maxPages: "INTEGER", rate: "REAL", priority: "INTEGER",
  pages: ZERO, mined: ZERO, posts: ZERO, images: ZERO, lastFetchAt: ZERO, paused: ZERO, whole: ZERO, filters: EMPTY,
  retrying: ZERO, refreshedAt: ZERO, hasContent: ZERO, logins: ZERO, rendersHelped: ZERO, rendersWasted: ZERO,
  seedReason: "TEXT", seedDetail: "TEXT",
});

// biome-ignore format: a list of columns
export const ORIGINS = new PackedRows<OriginRow>({
  id: ID, site: REQUIRED, name: "TEXT NOT NULL", robotsAt: "INTEGER", tdmrepAt: "INTEGER", rules: EMPTY,
  failures: ZERO, refusals: ZERO, latencyMs: ZERO, slowdown: "REAL NOT NULL DEFAULT 1", backoffUntil: ZERO,
  lastSentAt: ZERO, lastServed: ZERO, downReason: "TEXT", downDetail: "TEXT",
});

// biome-ignore format: a list of columns
export const URLS = new PackedRows<UrlRow>({
  id: ID, site: REQUIRED, kind: REQUIRED, subject: "TEXT NOT NULL", currentUrl: "TEXT", fallback: "TEXT",
  origin: REQUIRED, state: REQUIRED, depth: REQUIRED, rank: REQUIRED, seeded: REQUIRED, step: ZERO, retries: ZERO,
  redirects: REQUIRED, notBefore: ZERO, posts: "INTEGER", stored: ZERO, render: ZERO, restriction: ZERO,
  duplicateRun: ZERO,
});

export const TABLES = `
  CREATE TABLE sites (${SITES.definitions});
  CREATE TABLE scopes (site INTEGER NOT NULL, prefix TEXT NOT NULL, PRIMARY KEY (site, prefix)) WITHOUT ROWID;
  -- touched: the offset of the last event that may have given the scheduler something to do there.
  CREATE TABLE origins (${ORIGINS.definitions}, touched ${ZERO}, UNIQUE (site, name));
  CREATE INDEX origins_touched ON origins (touched);
  CREATE TABLE robots (origin INTEGER PRIMARY KEY, text TEXT NOT NULL, tdmRules TEXT);
  CREATE TABLE urls (${URLS.definitions}, key TEXT NOT NULL, priority INTEGER NOT NULL, UNIQUE (site, kind, key));
  CREATE INDEX urls_next ON urls (origin, state, kind, rank, priority DESC) WHERE ${UNFINISHED};
  CREATE INDEX urls_withheld ON urls (site, state) WHERE ${WITHHELD};
  CREATE TABLE links (page INTEGER PRIMARY KEY, targets BLOB NOT NULL);
  -- The stored version of a page, sitemap or feed: when it was last seen to be current, and what the miner made of it.
  CREATE TABLE versions (
    url INTEGER PRIMARY KEY, etag TEXT, lastModified TEXT, digest TEXT, at ${ZERO}, shows TEXT, newestPostAt INTEGER
  );
  -- What a sitemap says of a page or a further sitemap, and at which of its tries.
  CREATE TABLE listed (url INTEGER PRIMARY KEY, sitemap INTEGER NOT NULL, step INTEGER NOT NULL, modifiedAt INTEGER);
  CREATE INDEX listed_by_sitemap ON listed (sitemap);
  CREATE TABLE digests (site INTEGER NOT NULL, digest TEXT NOT NULL, page INTEGER NOT NULL, PRIMARY KEY (site, digest)) WITHOUT ROWID;
  -- How many pages in a row with URLs of one shape were duplicates.
  CREATE TABLE shapes (site INTEGER NOT NULL, shape TEXT NOT NULL, duplicateRun INTEGER NOT NULL, PRIMARY KEY (site, shape)) WITHOUT ROWID;`;
