// The frontier's state, as a fold over `crawl-events`. It reads no clock and no settings, so the same events always
// give the same tables. Limits and timing are applied by schedule/.
import type { Database } from "better-sqlite3";
import { robotsUrl } from "../../../connectors/http/robots.ts";
import type { Entry } from "../../../runtime/processor.ts";
import type { ViewDefinition } from "../../../runtime/state/view.ts";
import type { Seed } from "../../../schemas/records/crawl.ts";
import { addScope } from "../filters/scope.ts";
import { FrontierStore } from "../state/store.ts";
import { State, TABLES } from "../state/tables.ts";
import { Discovery } from "./discovery.ts";
import { foldMined } from "./on-mined.ts";
import { foldOutcome } from "./on-outcome.ts";
import { foldListed, foldRecrawl, reconsider, resume } from "./on-recrawl.ts";

/** Any other seed that is an image is known by its content type, at the cost of a second request. */
const IMAGE_NAME = /^[^?]*\/[^/:?]+\.(jpe?g|png|webp|gif|avif)(\?|$)/i;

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
    reconsider(this, discovery);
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
    // A seed that had failed is tried again, as it is spelled now.
    const origin = discovery.origin(url);
    this.transition("reseed", id, { url, origin });
    discovery.touch(origin);
  }

  #expireRobots(discovery: Discovery, origin: string): void {
    const robots = this.find(discovery.site, "robots", robotsUrl(origin));
    if (robots?.state !== State.fetched) return;
    this.transition("rereadRules", robots.id);
    this.sql("UPDATE origins SET robotsAt = NULL WHERE id = ?").run(robots.origin);
    discovery.touch(robots.origin);
  }
}

export const FRONTIER_VIEW: ViewDefinition<"crawl-events", Frontier> = {
  name: "frontier",
  version: 3,
  topics: ["crawl-events"],
  tables: TABLES,
  open(database: Database) {
    // Room for the sites and origins of a large partition, and for the pages of the URLs that are being fetched.
    // Any more slows each commit, which scans the whole cache.
    database.pragma("cache_size = -32000");
    return new Frontier(database);
  },
};
