import type { Database } from "better-sqlite3";
import { robotsUrl } from "../../connectors/http/robots.ts";
import type { Entry } from "../../runtime/processor.ts";
import type { ViewDefinition } from "../../runtime/view.ts";
import type { Seed } from "../../schemas/records/crawl.ts";
import type { Link, Mined } from "../../schemas/records/links.ts";
import { originOf, siteOf } from "../../schemas/url.ts";
import { Discovery } from "./discovery.ts";
import { foldOutcome, markFetched } from "./outcomes.ts";
import { MAX_HOLD_MS, SAMPLE_SIZE } from "./policy.ts";
import { FrontierStore } from "./store.ts";
import { FIRST_RANK, KINDS, State, TABLES, UNFINISHED, type UrlRow } from "./tables.ts";

/** Makes a URL waiting again, with all its tries. */
const AFRESH = `state = ${State.waiting}, step = step + 1, retries = 0, notBefore = 0`;

/** Every URL that a partition's sites have shown, and what became of it. Limits are the scheduler's matter. */
export class Frontier extends FrontierStore {
  fold({ value: event, offset }: Entry<"crawl-events">): void {
    if (event.seeded) this.sql("INSERT OR IGNORE INTO sites (name) VALUES (?)").run(event.site);
    const site = this.siteNamed(event.site);
    if (!site) return;
    const discovery = new Discovery(this.sql, site.id, offset);
    if (event.seeded) this.#seed(discovery, event.seeded);
    if (event.outcome) foldOutcome(this, discovery, event.outcome);
    if (event.mined) this.#mined(discovery, event.mined);
    if (event.robotsExpired) this.#expireRobots(discovery, event.robotsExpired);
    if (event.resumedAt !== null) this.#resume(discovery, event.resumedAt);
    if (event.paused !== null) this.#pause(discovery, event.paused);
  }

  #pause(discovery: Discovery, paused: boolean): void {
    this.sql("UPDATE sites SET paused = ? WHERE id = ?").run(+paused, discovery.site);
    discovery.touchAll();
  }

  #seed(discovery: Discovery, seed: Seed): void {
    if ((seed.depth ?? seed.maxPages ?? seed.rate) !== null) {
      this.sql(
        `UPDATE sites SET depth = coalesce(:depth, depth), maxPages = coalesce(:maxPages, maxPages),
           rate = coalesce(:rate, rate) WHERE id = :id`,
      ).run({ ...seed, id: discovery.site });
      discovery.touchAll();
    }
    const id = discovery.add({ kind: "page", url: seed.url, depth: 0, seeded: true });
    // Whoever gives a seed that has failed means it to be tried again, as they spell it now.
    const origin = discovery.origin(seed.url);
    this.sql(
      `UPDATE urls SET ${AFRESH}, subject = ?, hop = NULL, redirects = 0, origin = ?
       WHERE id = ? AND state IN (${State.failed}, ${State.rejected})`,
    ).run(seed.url, origin, id);
    discovery.touch(origin);
  }

  #mined(discovery: Discovery, mined: Mined): void {
    const page = this.find(discovery.site, "page", mined.url);
    if (!page) return;
    // The page is in the log, even if its outcome is still on its way or was lost with the fetcher.
    markFetched(this, page, 0);
    this.sql("UPDATE urls SET posts = ? WHERE id = ?").run(mined.keptPosts, page.id);
    this.sql("UPDATE sites SET mined = mined + ?, posts = posts + ? WHERE id = ?").run(
      +(page.posts === null),
      mined.keptPosts - (page.posts ?? 0),
      page.site,
    );
    discovery.touch(page.origin);

    const parked = mined.replayed;
    const site = siteOf(mined.url);
    const links = mined.links.filter(({ url }) => siteOf(url) === site);
    const sample = sampleOf(page, mined.pageKind, links);
    // A link may name a scheme or a `www.` twin that does not answer. The page's own origin has just answered.
    const origin = originOf(mined.url);
    const edges = links.map((link) => {
      const { nextPage: free, priority } = link;
      const url = origin + link.url.slice(originOf(link.url).length);
      const depth = page.depth + (free ? 0 : 1);
      return { free, target: discovery.add({ kind: "page", url, depth, priority, parked, first: sample.has(link) }) };
    });
    discovery.link(page.id, edges);
    for (const { url, fallbackUrl } of mined.images) {
      discovery.add({ kind: "image", url, fallback: fallbackUrl, depth: 0, parked });
    }
  }

  #expireRobots(discovery: Discovery, origin: string): void {
    const robots = this.find(discovery.site, "robots", robotsUrl(origin));
    if (robots?.state !== State.fetched) return;
    this.sql(`UPDATE urls SET ${AFRESH}, hop = NULL, redirects = 0 WHERE id = ?`).run(robots.id);
    this.sql("UPDATE origins SET robotsAt = NULL WHERE id = ?").run(robots.origin);
    discovery.touch(robots.origin);
  }

  #resume(discovery: Discovery, at: number): void {
    // An origin that asked for a long rest stays left alone until that is nearly over.
    const resumable = `SELECT id FROM origins WHERE site = :site AND holdUntil <= :at + ${MAX_HOLD_MS}`;
    const values = { site: discovery.site, at };
    this.sql(
      `UPDATE urls SET ${AFRESH} WHERE origin IN (${resumable}) AND ${UNFINISHED}
         AND state IN (${State.parked}, ${State.failed}) AND kind IN (${Object.values(KINDS).join()})`,
    ).run(values);
    this.sql(
      `UPDATE origins SET downReason = NULL, downDetail = NULL, failures = 0
       WHERE id IN (${resumable}) AND downReason IS NOT NULL`,
    ).run(values);
    discovery.touchAll();
  }
}

/** The best few listings that a seed links to, and the best few threads of a seed or of one of those listings. */
function sampleOf(page: UrlRow, pageKind: string, links: Link[]): Set<Link> {
  if (page.rank !== FIRST_RANK || !(page.seeded || pageKind === "listing")) return new Set();
  const best = (target: string): Link[] =>
    links
      .filter((link) => link.target === target && !link.nextPage)
      .sort((a, b) => b.priority - a.priority)
      .slice(0, SAMPLE_SIZE);
  return new Set([...best("thread"), ...(page.seeded ? best("listing") : [])]);
}

export const FRONTIER_VIEW: ViewDefinition<"crawl-events", Frontier> = {
  name: "frontier",
  version: 1,
  topics: ["crawl-events"],
  tables: TABLES,
  open: (database: Database) => new Frontier(database),
};
