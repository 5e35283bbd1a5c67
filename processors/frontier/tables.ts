import type { Reason } from "../../schemas/reasons/index.ts";
import type { RequestKind } from "../../schemas/records/crawl.ts";

export const KINDS: Record<RequestKind, number> = { page: 0, image: 1, robots: 2 };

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
} as const;

/** SQLite uses a partial index only for a query that repeats its condition word for word. */
export const UNFINISHED = `state < ${State.fetched}`;

/** The rank of seeds and of the sample. Every other URL is ranked by its depth. */
export const FIRST_RANK = -1;

export interface SiteRow {
  id: number;
  name: string;
  depth: number | null;
  maxPages: number | null;
  rate: number | null;
  pages: number;
  mined: number;
  posts: number;
  images: number;
  lastFetchAt: number;
  paused: number;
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
  failures: number;
  holdUntil: number;
  lastSentAt: number;
  servedPages: number;
  /** Set once the origin is left for the next crawl. */
  downReason: Reason | null;
  downDetail: string | null;
  /** The offset of the last event that may have given the scheduler something to do here. */
  touched: number;
}

export interface UrlRow {
  id: number;
  site: number;
  kind: number;
  subject: string;
  /** Where the next request goes, when that is not the subject. */
  hop: string | null;
  fallback: string | null;
  origin: number;
  state: number;
  depth: number;
  rank: number;
  seeded: number;
  step: number;
  retries: number;
  redirects: number;
  notBefore: number;
  /** Null until the page is mined. */
  posts: number | null;
}

export const URL_COLUMNS =
  "id, site, kind, subject, hop, fallback, origin, state, depth, rank, seeded, step, retries, redirects, notBefore, posts";

export const TABLES = `
  CREATE TABLE sites (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, depth INTEGER, maxPages INTEGER, rate REAL,
    pages INTEGER NOT NULL DEFAULT 0, mined INTEGER NOT NULL DEFAULT 0, posts INTEGER NOT NULL DEFAULT 0,
    images INTEGER NOT NULL DEFAULT 0, lastFetchAt INTEGER NOT NULL DEFAULT 0, paused INTEGER NOT NULL DEFAULT 0, seedReason TEXT, seedDetail TEXT
  );
  CREATE TABLE origins (
    id INTEGER PRIMARY KEY, site INTEGER NOT NULL, name TEXT NOT NULL, robotsAt INTEGER,
    failures INTEGER NOT NULL DEFAULT 0, holdUntil INTEGER NOT NULL DEFAULT 0, lastSentAt INTEGER NOT NULL DEFAULT 0,
    servedPages INTEGER NOT NULL DEFAULT 0, downReason TEXT, downDetail TEXT, touched INTEGER NOT NULL DEFAULT 0,
    UNIQUE (site, name)
  );
  CREATE INDEX origins_touched ON origins (touched);
  CREATE TABLE robots (origin INTEGER PRIMARY KEY, text TEXT NOT NULL);
  CREATE TABLE urls (
    id INTEGER PRIMARY KEY, site INTEGER NOT NULL, kind INTEGER NOT NULL, key TEXT NOT NULL, subject TEXT NOT NULL,
    hop TEXT, fallback TEXT, origin INTEGER NOT NULL, state INTEGER NOT NULL, depth INTEGER NOT NULL,
    rank INTEGER NOT NULL, priority INTEGER NOT NULL, seeded INTEGER NOT NULL, step INTEGER NOT NULL DEFAULT 0,
    retries INTEGER NOT NULL DEFAULT 0, redirects INTEGER NOT NULL, notBefore INTEGER NOT NULL DEFAULT 0, posts INTEGER,
    UNIQUE (site, kind, key)
  );
  CREATE INDEX urls_next ON urls (origin, state, kind, rank, priority DESC) WHERE ${UNFINISHED};
  CREATE TABLE links (page INTEGER PRIMARY KEY, targets BLOB NOT NULL);`;
