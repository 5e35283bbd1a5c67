// A site's state (crawling, complete, limited, blocked and so on), derived from the frontier's tables and the settings.
import { preparer } from "../../connectors/sqlite.ts";
import type { Lane } from "../../fetching/request-kinds.ts";
import { LANES } from "../../fetching/request-kinds.ts";
import type { ViewDefinition, ViewState } from "../../runtime/state/view.ts";
import type { Reason, Refusal } from "../../schemas/reasons.ts";
import type { SiteEnding } from "../../schemas/records/crawl.ts";
import type { Settings } from "../../schemas/settings/index.ts";
import { siteOf } from "../../schemas/url.ts";
import { auxiliaryKinds, cutoffOf, filtersDigest, limitsOf, NO_CUTOFF, reachedLimit } from "./policy.ts";
import type { FrontierStore } from "./state/store.ts";
import { type SiteRow, State } from "./state/tables.ts";

export interface SiteStatus {
  site: string;
  state: "crawling" | "paused" | "complete" | "limited" | "blocked" | "unreachable";
  /** The state is `paused` only while the pause is what keeps the site from crawling. */
  paused: boolean;
  /** The settings that stopped it. */
  limits: string[];
  /** Why it is blocked or unreachable. */
  trouble: Refusal | null;
  pages: number;
  waiting: number;
  /** Found by a replay, and fetched by the next crawl. */
  parked: number;
  /** Out of retries, and tried again by the next crawl. */
  failed: number;
  lastFetchAt: number;
  /** Its seeds were all images, so it is a host on a list of images more than a site. */
  onlyImages: boolean;
}

const UNREACHABLE: Reason[] = [
  "dns-failure",
  "tls-failure",
  "connection-failed",
  "timeout",
  "server-error",
  "robots-unreachable",
  "not-found",
];

/** Whether anything of the site is due, timed or in flight. */
export function isCrawling(store: FrontierStore, site: SiteRow, settings: Settings): boolean {
  const limits = limitsOf(site, settings);
  if (site.paused) return false;
  if (site.filters !== filtersDigest(settings) && store.hasSetAside(site.id)) return true;
  return [...LANES, ...auxiliaryKinds(settings)].some((kind) =>
    store.hasWork(site.id, kind, cutoffOf(site, limits, kind)),
  );
}

export function siteStatusOf(store: FrontierStore, site: SiteRow, settings: Settings): SiteStatus {
  if (site.paused) {
    const unpaused = siteStatusOf(store, { ...site, paused: 0 }, settings);
    return { ...unpaused, paused: true, state: unpaused.state === "crawling" ? "paused" : unpaused.state };
  }
  const crawling = isCrawling(store, site, settings);
  const trouble = crawling ? null : troubleOf(store, site);
  const limits = crawling ? [] : bindingLimits(store, site, settings);
  const ended = limits.length > 0 ? "limited" : "complete";
  const troubled = trouble && (UNREACHABLE.includes(trouble.reason) ? "unreachable" : "blocked");
  return {
    site: site.name,
    state: crawling ? "crawling" : (troubled ?? ended),
    paused: false,
    limits,
    trouble,
    pages: site.pages,
    waiting: store.count(site.id, State.waiting, State.delayed),
    parked: store.count(site.id, State.parked),
    failed: store.count(site.id, State.failed),
    lastFetchAt: site.lastFetchAt,
    onlyImages: store.hasOnlyImages(site.id),
  };
}

/** Of a site that is not crawling, so whatever still waits is behind a limit. */
function bindingLimits(store: FrontierStore, site: SiteRow, settings: Settings): string[] {
  const limits = limitsOf(site, settings);
  const waits = (lane: Lane): boolean => store.hasWork(site.id, lane, NO_CUTOFF);
  return [
    ...(waits("page") ? [reachedLimit(site, limits, "page") ?? "depth"] : []),
    ...(waits("image") && settings.images !== "none" ? [reachedLimit(site, limits, "image") ?? "max-images"] : []),
  ].filter((limit, at, all) => all.indexOf(limit) === at);
}

/** A dead image host is no trouble of the site's. Its own host going down is, and so is getting nothing at all. */
function troubleOf(store: FrontierStore, site: SiteRow): Refusal | null {
  const down = store
    .originsOf(site.id)
    .find(({ name, downReason, lastServed }) => downReason && lastServed && siteOf(`${name}/`) === site.name);
  if (down?.downReason) return { reason: down.downReason, detail: down.downDetail ?? "" };
  if (site.logins > 0 && !site.hasContent) {
    return { reason: "login-required", detail: "no post can be seen without a login; --cookies gives gleaner yours" };
  }
  if (site.pages + site.images > 0 || store.count(site.id, State.waiting) > 0) return null;
  return { reason: site.seedReason ?? "bad-redirect", detail: site.seedDetail ?? "the seed leads to no page" };
}

export interface Announced extends ViewState<"site-endings"> {
  has(ending: SiteEnding): boolean;
}

/** Each site's latest ending, so that a frontier that starts does not announce them all again. */
export const ANNOUNCED_VIEW: ViewDefinition<"site-endings", Announced> = {
  name: "announced",
  version: 1,
  topics: ["site-endings"],
  tables: "CREATE TABLE announced (site TEXT PRIMARY KEY, sequence INTEGER, state TEXT) WITHOUT ROWID",
  open(database) {
    const sql = preparer(database);
    return {
      fold: ({ value: { site, sequence, state } }) =>
        sql(
          `INSERT INTO announced VALUES (:site, :sequence, :state)
           ON CONFLICT DO UPDATE SET sequence = :sequence, state = :state WHERE :sequence >= sequence`,
        ).run({ site, sequence, state }),
      has: ({ site, sequence, state }) =>
        !!sql("SELECT 1 FROM announced WHERE site = ? AND sequence = ? AND state = ?").get(site, sequence, state),
    };
  },
};

/** The sites that an event after this offset has touched, each with the offset of the last such event. */
export function sitesTouchedAfter({ sql }: FrontierStore, offset: number): { id: number; sequence: number }[] {
  return sql<{ id: number; sequence: number }>(
    "SELECT site AS id, max(touched) AS sequence FROM origins INDEXED BY origins_touched WHERE touched > ? GROUP BY site",
  ).all(offset);
}

export function isUntouchedSince({ sql }: FrontierStore, site: number, sequence: number): boolean {
  return !sql("SELECT 1 FROM origins WHERE site = ? AND touched > ?").get(site, sequence);
}

/** Null while the site has something to fetch. Pages that are yet to be mined may still give it more. */
export function endingOf(
  store: FrontierStore,
  { id, sequence }: { id: number; sequence: number },
  settings: Settings,
  at: number,
): SiteEnding | null {
  const row = store.site(id);
  if (isCrawling(store, row, settings)) return null;
  const { site, state, limits, trouble, pages } = siteStatusOf(store, row, settings);
  if (state === "crawling" || state === "paused") return null;
  const { reason = null, detail = null } = trouble ?? {};
  return { site, state, limits, reason, detail, pages, posts: row.posts, images: row.images, at, sequence };
}
