import type { Database } from "better-sqlite3";
import { type Prepare, preparer } from "../../connectors/sqlite.ts";
import type { RequestKind } from "../../schemas/records/crawl.ts";
import { urlKey } from "../../schemas/url.ts";
import { KINDS, type OriginRow, type SiteRow, State, UNFINISHED, URL_COLUMNS, type UrlRow } from "./tables.ts";

export const MOST_COUNTED = 100_000;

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

  touchedAfter(offset: number): OriginRow[] {
    return this.sql<OriginRow>("SELECT * FROM origins WHERE touched > ? ORDER BY touched").all(offset);
  }

  robotsText(origin: number): string {
    return this.sql<{ text: string }>("SELECT text FROM robots WHERE origin = ?").get(origin)?.text ?? "";
  }

  find(site: number, kind: RequestKind, url: string): UrlRow | undefined {
    const query = `SELECT ${URL_COLUMNS} FROM urls WHERE site = ? AND kind = ? AND key = ?`;
    return this.sql<UrlRow>(query).get(site, KINDS[kind], keyOf(kind, url));
  }

  /** Whether this try at a URL still has no outcome. */
  isOpen(id: number, step: number): boolean {
    return !!this.sql(`SELECT 1 FROM urls WHERE id = ? AND step = ? AND state <= ${State.delayed}`).get(id, step);
  }

  /** What an origin has left to fetch within a depth: retries that are due, the best of the rest, then later retries. */
  *queue(origin: number, kind: RequestKind, depth: number, now: number): Generator<UrlRow> {
    const where = `FROM urls WHERE ${UNFINISHED} AND origin = ? AND state = ? AND kind = ? AND rank <= ? AND depth <= ?`;
    const within = (state: number): number[] => [origin, state, KINDS[kind], depth, depth];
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

  hasWork(site: number, kind: RequestKind, depth: number): boolean {
    return !!this.sql(
      `SELECT 1 FROM origins o CROSS JOIN urls u INDEXED BY urls_next ON u.origin = o.id
       WHERE o.site = ? AND ${UNFINISHED} AND state IN (${State.waiting}, ${State.delayed}) AND kind = ?
         AND rank <= ? AND depth <= ?`,
    ).get(site, KINDS[kind], depth, depth);
  }

  /** Counts the pages and images of a site that are in one of the states before `fetched`. */
  count(site: number, ...states: number[]): number {
    const row = this.sql<{ urls: number }>(
      `SELECT count(*) AS urls FROM origins o CROSS JOIN urls u INDEXED BY urls_next ON u.origin = o.id
       WHERE o.site = ? AND ${UNFINISHED} AND state IN (${states.join()}) AND kind != ${KINDS.robots}`,
    ).get(site);
    return row?.urls ?? 0;
  }

  /** Over all sites. `waiting` counts no further than a live display needs. */
  totals(): Record<"pages" | "posts" | "images" | "waiting", number> {
    return this.sql(
      `SELECT total(pages) AS pages, total(posts) AS posts, total(images) AS images, (
         SELECT count(*) FROM (SELECT 1 FROM urls INDEXED BY urls_next WHERE ${UNFINISHED}
           AND state <= ${State.delayed} AND kind != ${KINDS.robots} LIMIT ${MOST_COUNTED})
       ) AS waiting FROM sites`,
    ).get() as ReturnType<FrontierStore["totals"]>;
  }
}

/** Each scheme and `www.` twin has a robots.txt of its own. */
export function keyOf(kind: RequestKind, url: string): string {
  return kind === "robots" ? url : urlKey(url);
}
