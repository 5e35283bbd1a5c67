import type { Database } from "better-sqlite3";
import { type Prepare, preparer } from "../../../connectors/sqlite.ts";
import { KINDS, kindsWhere } from "../../../fetching/request-kinds.ts";
import type { Request, RequestKind, Version } from "../../../schemas/records/crawl.ts";
import { urlKey } from "../../../schemas/url.ts";
import { type Cutoff, NO_CUTOFF } from "../policy.ts";
import type { OriginRow, SiteRow, UrlRow } from "./tables.ts";
import { ORIGINS, SITES, State, UNFINISHED, URLS, WITHHELD } from "./tables.ts";
import type { TransitionName } from "./url-transitions.ts";
import { TRANSITIONS, transitionSql } from "./url-transitions.ts";

export const MAX_COUNTED = 100_000;

/** An SQL condition on a URL's kind. */
export function kindIs(test: Parameters<typeof kindsWhere>[0]): string {
  return `kind IN (${kindsWhere(test).map((kind) => KINDS[kind].code)})`;
}

const IS_CONTENT = kindIs(({ role }) => role === "content");
const IS_AUXILIARY = kindIs(({ role }) => role === "auxiliary");
const OPEN_AT_ORIGIN = `${UNFINISHED} AND origin = ? AND state IN (${State.waiting}, ${State.delayed})`;

/** The head of a queue is read at once. Only refusals, or many requests in flight, make the scheduler look further. */
const HEAD = 2;

// What runs for every request is spelled out once, since a string that is built anew must be hashed anew.
const SITE = `SELECT ${SITES.packed} FROM sites WHERE id = ?`;
const ORIGIN = `SELECT ${ORIGINS.packed} FROM origins WHERE id = ?`;
const URL_BY_ID = `SELECT ${URLS.packed} FROM urls WHERE id = ?`;
const URL_BY_KEY = `SELECT ${URLS.packed} FROM urls WHERE site = ? AND kind = ? AND key = ?`;
const TRANSITION_BY_ID = Object.fromEntries(
  (Object.keys(TRANSITIONS) as TransitionName[]).map((name) => [name, transitionSql(name, "id = ?")]),
);
const IS_OPEN = `SELECT 1 FROM urls WHERE id = ? AND step = ? AND state <= ${State.delayed}`;
const QUEUED = `SELECT id FROM urls WHERE ${UNFINISHED} AND origin = ? AND state = ? AND kind = ? AND rank <= ? AND depth <= ?`;
const WAITING = `${QUEUED} ORDER BY rank, priority DESC, id`;
const WAITING_HEAD = `${WAITING} LIMIT ${HEAD}`;
const has = (states: string, kinds: string): string =>
  `EXISTS (SELECT 1 FROM urls WHERE ${UNFINISHED} AND origin = asked.id AND state ${states} AND kind ${kinds})`;
const BACKLOG = `SELECT ${[
  has(`= ${State.waiting}`, `= ${KINDS.page.code}`),
  has(`= ${State.waiting}`, `= ${KINDS.image.code}`),
  has(`= ${State.delayed}`, ">= 0"),
]
  .map((test, bit) => `(${test} << ${bit})`)
  .join(" | ")} FROM (SELECT ? AS id) asked`;
// Without a limit on depth the index alone answers.
const HAS_WORK = `SELECT 1 FROM origins o CROSS JOIN urls u INDEXED BY urls_next ON u.origin = o.id
  WHERE o.site = ? AND ${UNFINISHED} AND state IN (${State.waiting}, ${State.delayed}) AND kind = ?
    AND rank <= ? AND (? >= ${NO_CUTOFF.depth} OR depth <= ?)`;

/** Whether an origin has pages waiting, images waiting, and retries of any kind, whatever the limits. */
export type Backlog = Record<"page" | "image" | "retries", boolean>;

/** What the scheduler keeps in memory of an origin that an event has touched. */
export type Touch = [id: number, name: string, touched: number, priority: number, sentAt: number, backoffUntil: number];

/** Queries on the frontier's tables, and the only way to change a URL's state. */
export class FrontierStore {
  readonly sql: Prepare;
  /** Its statements give their first column alone. */
  readonly value: Prepare;

  constructor(database: Database) {
    this.sql = preparer(database);
    this.value = preparer(database, { pluck: true });
  }

  transition(name: TransitionName, url: number, values?: object): void {
    const query = TRANSITION_BY_ID[name] as string;
    this.sql(query).run(...(values ? [url, values] : [url]));
  }

  /** Applies a transition to every URL that matches an SQL condition with named parameters. */
  transitionAll(name: TransitionName, where: string, values: object): void {
    this.sql(transitionSql(name, where)).run(values);
  }

  sites(): SiteRow[] {
    return this.value<string>(`SELECT ${SITES.packed} FROM sites ORDER BY name`).all().map(SITES.unpack);
  }

  siteId(name: string): number | undefined {
    return this.value<number>("SELECT id FROM sites WHERE name = ?").get(name);
  }

  site(id: number): SiteRow {
    return SITES.unpack(this.value(SITE).get(id) as string);
  }

  /** Whether a seed names the whole site. */
  isWhole(site: number): boolean {
    return !!this.value("SELECT whole FROM sites WHERE id = ?").get(site);
  }

  origin(id: number): OriginRow {
    return ORIGINS.unpack(this.value(ORIGIN).get(id) as string);
  }

  originsOf(site: number): OriginRow[] {
    const query = `SELECT ${ORIGINS.packed} FROM origins WHERE site = ? ORDER BY name`;
    return this.value<string>(query).all(site).map(ORIGINS.unpack);
  }

  /** The backoff of an origin that is given up does not apply to the other origins of its host. */
  touchedAfter(offset: number): Touch[] {
    return this.value<string>(
      `SELECT json_array(o.id, o.name, touched, coalesce(s.priority, 0), lastSentAt, iif(downReason IS NULL, backoffUntil, 0))
       FROM origins o CROSS JOIN sites s ON s.id = o.site WHERE touched > ? ORDER BY touched`,
    )
      .all(offset)
      .map((packed) => JSON.parse(packed));
  }

  rulesOf(origin: number): { text: string; tdmRules: string | null } | undefined {
    return this.sql<{ text: string; tdmRules: string | null }>("SELECT * FROM robots WHERE origin = ?").get(origin);
  }

  url(id: number): UrlRow {
    return URLS.unpack(this.value(URL_BY_ID).get(id) as string);
  }

  /** What a lease says of the stored version of its URL. */
  earlier({ id, posts }: UrlRow): Pick<Request, "version" | "revisit"> {
    const query = "SELECT etag, lastModified, digest, shows FROM versions WHERE url = ?";
    const row = this.sql<Version & { shows: string | null }>(query).get(id);
    if (!row) return { version: null, revisit: true };
    const { shows, ...version } = row;
    // After a login form or a 404, the page may well come back under its old validators.
    const isComparable = version.digest && shows !== "login" && shows !== "gone";
    const wasPlaceholder = !posts && (shows === "shell" || shows === "login");
    return { version: isComparable ? version : null, revisit: !wasPlaceholder };
  }

  find(site: number, kind: RequestKind, url: string): UrlRow | undefined {
    const packed = this.value<string>(URL_BY_KEY).get(site, KINDS[kind].code, keyOf(kind, url));
    return packed === undefined ? undefined : URLS.unpack(packed);
  }

  /** Whether this attempt at a URL still has no outcome. */
  isOpen(id: number, step: number): boolean {
    return !!this.value(IS_OPEN).get(id, step);
  }

  backlog(origin: number): Backlog {
    const bits = this.value(BACKLOG).get(origin) as number;
    return { page: !!(bits & 1), image: !!(bits & 2), retries: !!(bits & 4) };
  }

  /** An origin's URLs to fetch, within the cutoff: retries that are due, the best of the rest, later retries. */
  *queue(origin: number, kind: RequestKind, { rank, depth }: Cutoff, now: number, backlog: Backlog): Generator<number> {
    const within = (state: number): number[] => [origin, state, KINDS[kind].code, rank, depth];
    const delayed = (when: string): Iterable<number> =>
      this.value<number>(`${QUEUED} AND notBefore ${when} ? ORDER BY notBefore`).iterate(within(State.delayed), now);
    if (backlog.retries) yield* delayed("<=");
    if (KINDS[kind].role !== "content" || backlog[KINDS[kind].lane]) {
      const head = this.value<number>(WAITING_HEAD).all(...within(State.waiting));
      yield* head;
      if (head.length === HEAD)
        yield* this.value<number>(`${WAITING} LIMIT -1 OFFSET ${HEAD}`).iterate(within(State.waiting));
    }
    if (backlog.retries) yield* delayed(">");
  }

  /** Whether an auxiliary request is open at an origin. */
  hasAuxiliary(origin: number): boolean {
    return !!this.sql(`SELECT 1 FROM urls WHERE ${OPEN_AT_ORIGIN} AND ${IS_AUXILIARY}`).get(origin);
  }

  hasSetAside(site: number): boolean {
    return !!this.sql(`SELECT 1 FROM urls WHERE site = ? AND ${WITHHELD} AND state = ${State.setAside}`).get(site);
  }

  /** Whether every seed of the site was an image. */
  hasOnlyImages(site: number): boolean {
    const has = (kind: number, which: string): boolean =>
      !!this.sql(`SELECT 1 FROM urls WHERE site = ? AND kind = ? AND ${which}`).get(site, kind);
    return !has(KINDS.page.code, `state != ${State.redirected}`) && has(KINDS.image.code, "seeded");
  }

  hasWork(site: number, kind: RequestKind, { rank, depth }: Cutoff): boolean {
    return !!this.value(HAS_WORK).get(site, KINDS[kind].code, rank, depth, depth);
  }

  /** Counts the pages and images of a site that are in one of the states before `fetched`. */
  count(site: number, ...states: number[]): number {
    const row = this.sql<{ urls: number }>(
      `SELECT count(*) AS urls FROM origins o CROSS JOIN urls u INDEXED BY urls_next ON u.origin = o.id
       WHERE o.site = ? AND ${UNFINISHED} AND state IN (${states.join()}) AND ${IS_CONTENT}`,
    ).get(site);
    return row?.urls ?? 0;
  }

  /** Over all sites. `waiting` counts no further than a live display needs. */
  totals(): Record<"pages" | "posts" | "images" | "waiting", number> {
    return this.sql(
      `SELECT total(pages) AS pages, total(posts) AS posts, total(images) AS images, (
         SELECT count(*) FROM (SELECT 1 FROM urls INDEXED BY urls_next WHERE ${UNFINISHED}
           AND state <= ${State.delayed} AND ${IS_CONTENT} LIMIT ${MAX_COUNTED})
       ) AS waiting FROM sites`,
    ).get() as ReturnType<FrontierStore["totals"]>;
  }
}

/** Each scheme and `www.` twin has a robots.txt and a tdmrep.json of its own. */
export function keyOf(kind: RequestKind, url: string): string {
  return KINDS[kind].role === "rules" ? url : urlKey(url);
}
