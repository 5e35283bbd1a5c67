import type { Database } from "better-sqlite3";
import { type Prepare, preparer } from "../../connectors/sqlite.ts";
import type { Request, RequestKind, Version } from "../../schemas/records/crawl.ts";
import { urlKey } from "../../schemas/url.ts";
import type { Reach } from "./policy.ts";
import {
  KINDS,
  type OriginRow,
  type SiteRow,
  State,
  UNFINISHED,
  URL_COLUMNS,
  type UrlRow,
  WITHHELD,
} from "./tables.ts";

export const MOST_COUNTED = 100_000;

const OPEN_AT_ORIGIN = `${UNFINISHED} AND origin = ? AND state IN (${State.waiting}, ${State.delayed})`;

/** Reads the frontier's tables. */
export class FrontierStore {
  readonly sql: Prepare;

  constructor(database: Database) {
    this.sql = preparer(database);
  }

  sites(): SiteRow[] {
    return this.sql<SiteRow>("SELECT * FROM sites ORDER BY name").all();
  }

  siteNamed(name: string): SiteRow | undefined {
    return this.sql<SiteRow>("SELECT * FROM sites WHERE name = ?").get(name);
  }

  site(id: number): SiteRow {
    return this.sql<SiteRow>("SELECT * FROM sites WHERE id = ?").get(id) as SiteRow;
  }

  origin(id: number): OriginRow {
    return this.sql<OriginRow>("SELECT * FROM origins WHERE id = ?").get(id) as OriginRow;
  }

  originsOf(site: number): OriginRow[] {
    return this.sql<OriginRow>("SELECT * FROM origins WHERE site = ? ORDER BY name").all(site);
  }

  touchedAfter(offset: number): (OriginRow & { priority: number })[] {
    return this.sql<OriginRow & { priority: number }>(
      `SELECT o.*, coalesce(s.priority, 0) AS priority FROM origins o CROSS JOIN sites s ON s.id = o.site
       WHERE touched > ? ORDER BY touched`,
    ).all(offset);
  }

  rulesOf(origin: number): { text: string; tdmRules: string | null } | undefined {
    return this.sql<{ text: string; tdmRules: string | null }>("SELECT * FROM robots WHERE origin = ?").get(origin);
  }

  url(id: number): UrlRow {
    return this.sql<UrlRow>(`SELECT ${URL_COLUMNS} FROM urls WHERE id = ?`).get(id) as UrlRow;
  }

  /** What a lease says of the stored version of its URL. */
  earlier({ id, posts }: UrlRow): Pick<Request, "version" | "revisit"> {
    const query = "SELECT etag, lastModified, digest, shows FROM versions WHERE url = ?";
    const row = this.sql<Version & { shows: string | null }>(query).get(id);
    if (!row) return { version: null, revisit: true };
    const { shows, ...version } = row;
    // After a login form or a 404, the page may well come back under its old validators.
    const isComparable = version.digest && shows !== "login" && shows !== "gone";
    const wasStandIn = !posts && (shows === "shell" || shows === "login");
    return { version: isComparable ? version : null, revisit: !wasStandIn };
  }

  find(site: number, kind: RequestKind, url: string): UrlRow | undefined {
    const query = `SELECT ${URL_COLUMNS} FROM urls WHERE site = ? AND kind = ? AND key = ?`;
    return this.sql<UrlRow>(query).get(site, KINDS[kind], keyOf(kind, url));
  }

  /** Whether this try at a URL still has no outcome. */
  isOpen(id: number, step: number): boolean {
    return !!this.sql(`SELECT 1 FROM urls WHERE id = ? AND step = ? AND state <= ${State.delayed}`).get(id, step);
  }

  /** What an origin has left to fetch within reach: retries that are due, the best of the rest, then later retries. */
  *queue(origin: number, kind: RequestKind, { rank, depth }: Reach, now: number): Generator<UrlRow> {
    const where = `FROM urls WHERE ${UNFINISHED} AND origin = ? AND state = ? AND kind = ? AND rank <= ? AND depth <= ?`;
    const within = (state: number): number[] => [origin, state, KINDS[kind], rank, depth];
    const delayed = (when: string): Iterable<UrlRow> =>
      this.sql<UrlRow>(`SELECT ${URL_COLUMNS} ${where} AND notBefore ${when} ? ORDER BY notBefore`).iterate(
        within(State.delayed),
        now,
      );
    yield* delayed("<=");
    yield* this.sql<UrlRow>(`SELECT ${URL_COLUMNS} ${where} ORDER BY rank, priority DESC, id`).iterate(
      within(State.waiting),
    );
    yield* delayed(">");
  }

  /** Whether a sitemap, a feed or a probe is open at an origin. */
  hasErrands(origin: number): boolean {
    return !!this.sql(`SELECT 1 FROM urls WHERE ${OPEN_AT_ORIGIN} AND kind >= ${KINDS.sitemap}`).get(origin);
  }

  dropProbes(origin: number): void {
    this.sql(`UPDATE urls SET state = ${State.rejected} WHERE ${OPEN_AT_ORIGIN} AND kind = ${KINDS.probe}`).run(origin);
  }

  hasSetAside(site: number): boolean {
    return !!this.sql(`SELECT 1 FROM urls WHERE site = ? AND ${WITHHELD} AND state = ${State.setAside}`).get(site);
  }

  /** Whether every seed of the site was an image. */
  hasOnlyImages(site: number): boolean {
    const has = (kind: number, which: string): boolean =>
      !!this.sql(`SELECT 1 FROM urls WHERE site = ? AND kind = ? AND ${which}`).get(site, kind);
    return !has(KINDS.page, `state != ${State.redirected}`) && has(KINDS.image, "seeded");
  }

  hasWork(site: number, kind: RequestKind, { rank, depth }: Reach): boolean {
    return !!this.sql(
      `SELECT 1 FROM origins o CROSS JOIN urls u INDEXED BY urls_next ON u.origin = o.id
       WHERE o.site = ? AND ${UNFINISHED} AND state IN (${State.waiting}, ${State.delayed}) AND kind = ?
         AND rank <= ? AND depth <= ?`,
    ).get(site, KINDS[kind], rank, depth);
  }

  /** Counts the pages and images of a site that are in one of the states before `fetched`. */
  count(site: number, ...states: number[]): number {
    const row = this.sql<{ urls: number }>(
      `SELECT count(*) AS urls FROM origins o CROSS JOIN urls u INDEXED BY urls_next ON u.origin = o.id
       WHERE o.site = ? AND ${UNFINISHED} AND state IN (${states.join()}) AND kind <= ${KINDS.image}`,
    ).get(site);
    return row?.urls ?? 0;
  }

  /** Over all sites. `waiting` counts no further than a live display needs. */
  totals(): Record<"pages" | "posts" | "images" | "waiting", number> {
    return this.sql(
      `SELECT total(pages) AS pages, total(posts) AS posts, total(images) AS images, (
         SELECT count(*) FROM (SELECT 1 FROM urls INDEXED BY urls_next WHERE ${UNFINISHED}
           AND state <= ${State.delayed} AND kind <= ${KINDS.image} LIMIT ${MOST_COUNTED})
       ) AS waiting FROM sites`,
    ).get() as ReturnType<FrontierStore["totals"]>;
  }
}

/** Each scheme and `www.` twin has a robots.txt and a tdmrep.json of its own. */
export function keyOf(kind: RequestKind, url: string): string {
  return kind === "robots" || kind === "tdmrep" ? url : urlKey(url);
}
