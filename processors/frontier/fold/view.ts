import type { Database } from "better-sqlite3";
import { robotsUrl } from "../../../connectors/http/robots.ts";
import type { Entry } from "../../../runtime/processor.ts";
import type { ViewDefinition } from "../../../runtime/state/view.ts";
import type { Seed } from "../../../schemas/records/crawl.ts";
import { addScope } from "../filters/scope.ts";
import { FrontierStore } from "../state/store.ts";
import { AFRESH, State, TABLES, WITHHELD } from "../state/tables.ts";
import { Discovery } from "./discovery.ts";
import { foldMined } from "./on-mined.ts";
import { foldOutcome } from "./on-outcome.ts";
import { foldListed, foldRecrawl, resume, takeUp } from "./on-recrawl.ts";

/** Any other seed that is an image is known by its content type, at the cost of a second request. */
const IMAGE_NAME = /^[^?]*\/[^/:?]+\.(jpe?g|png|webp|gif|avif)(\?|$)/i;

/** Every URL that a partition's sites have shown, and what became of it. Limits are the scheduler's matter. */
export class Frontier extends FrontierStore {
  fold({ value: event, offset }: Entry<"crawl-events">): void {
    if (event.seeded) this.sql("INSERT OR IGNORE INTO sites (name) VALUES (?)").run(event.site);
    const site = this.siteId(event.site);
    if (site === undefined) return;
    const discovery = new Discovery(this, site, offset);
    if (event.seeded) this.#seed(discovery, event.seeded);
    if (event.outcome) foldOutcome(this, discovery, event.outcome);
    if (event.mined) foldMined(this, discovery, event.mined);
    if (event.listed) foldListed(this, discovery, event.listed);
    if (event.pass) foldRecrawl(this, discovery, event.pass);
    if (event.filters !== null) this.#filter(discovery, event.filters);
    if (event.robotsExpired) this.#expireRobots(discovery, event.robotsExpired);
    if (event.resumedAt !== null) resume(this, discovery, event.resumedAt);
    if (event.paused !== null) this.#pause(discovery, event.paused);
  }

  #pause(discovery: Discovery, paused: boolean): void {
    this.sql("UPDATE sites SET paused = ? WHERE id = ?").run(+paused, discovery.site);
    discovery.touchAll();
  }

  #filter(discovery: Discovery, filters: string): void {
    this.sql("UPDATE sites SET filters = ? WHERE id = ?").run(filters, discovery.site);
    takeUp(this, discovery, State.setAside);
  }

  #seed(discovery: Discovery, seed: Seed): void {
    if ((seed.depth ?? seed.maxPages ?? seed.rate ?? seed.priority) !== null) {
      this.sql(
        `UPDATE sites SET depth = coalesce(:depth, depth), maxPages = coalesce(:maxPages, maxPages),
           rate = coalesce(:rate, rate), priority = coalesce(:priority, priority) WHERE id = :id`,
      ).run({ ...seed, id: discovery.site });
      discovery.touchAll();
    }
    const { url } = seed;
    const kind = IMAGE_NAME.test(url) ? "image" : "page";
    if (kind === "page") addScope(this.sql, discovery.site, url);
    const id = discovery.add({ kind, url, depth: 0, seeded: true, priority: seed.priority ?? 0 });
    // Whoever gives a seed that has failed means it to be tried again, as they spell it now.
    const origin = discovery.origin(url);
    this.sql(
      `UPDATE urls SET ${AFRESH}, subject = ?, currentUrl = NULL, redirects = 0, origin = ?
       WHERE id = ? AND (state IN (${State.failed}, ${State.rejected}) OR ${WITHHELD})`,
    ).run(url, origin, id);
    discovery.touch(origin);
  }

  #expireRobots(discovery: Discovery, origin: string): void {
    const robots = this.find(discovery.site, "robots", robotsUrl(origin));
    if (robots?.state !== State.fetched) return;
    this.sql(`UPDATE urls SET ${AFRESH}, currentUrl = NULL, redirects = 0 WHERE id = ?`).run(robots.id);
    this.sql("UPDATE origins SET robotsAt = NULL WHERE id = ?").run(robots.origin);
    discovery.touch(robots.origin);
  }
}

export const FRONTIER_VIEW: ViewDefinition<"crawl-events", Frontier> = {
  name: "frontier",
  version: 2,
  topics: ["crawl-events"],
  tables: TABLES,
  open(database: Database) {
    // Room for the sites and origins of a large partition, and for the pages of the URLs that are being fetched.
    // Any more slows each commit, which scans the whole cache.
    database.pragma("cache_size = -32000");
    return new Frontier(database);
  },
};
