// The frontier's numbers: backoff, crawl delay, lease length, when to render, and the user's limits on a site.
import { MAX_RENDER_MS } from "../../connectors/browser/renderer.ts";
import type { Lane } from "../../fetching/request-kinds.ts";
import { KINDS, kindsWhere } from "../../fetching/request-kinds.ts";
import { idOf } from "../../schemas/ids.ts";
import type { RequestKind } from "../../schemas/records/crawl.ts";
import type { Settings } from "../../schemas/settings/index.ts";
import { AGAIN_RANK, type OriginRow, type SiteRow, type UrlRow } from "./state/tables.ts";

/** RFC 9309 lets a robots.txt be trusted for a day. */
export const ROBOTS_LIFE_MS = 24 * 3_600_000;
/** An origin that fails this often in a row, some four minutes with the backoff, is given up until the next crawl. */
export const MAX_FAILURES = 10;
/** The backoff when our own network is down. */
export const OFFLINE_BACKOFF_MS = 5000;
/** A lease outlives its request's time limit by this much, for the time that it and its outcome spend in the log. */
const LEASE_SLACK_MS = 30_000;
/** After this many pages in a row are refused, the origin gets nothing but a probe. */
export const PROBE_AFTER = 10;
/** A site that has shown no post is given up after asking for a login this often. */
export const MAX_LOGINS = 30;
export const MAX_SLOWDOWN = 16;
/** Errors and slow responses never stretch the crawl delay beyond this. */
const SLOWEST_GAP_MS = 30_000;
/** An origin that answers within this time is not taken to be overloaded. */
const EASY_LATENCY_MS = 500;
/** Rendered pages that it takes to judge whether a site needs a browser. */
const RENDER_SAMPLE = 3;
/** Listings of a seed, and threads of each, that are fetched before the rest so that a short crawl sees real posts. */
export const SAMPLE_SIZE = 3;

/** The backoff after the nth failure in a row: a second, doubling up to a minute. */
export function backoffMs(failures: number): number {
  return Math.min(1000 * 2 ** (failures - 1), 60_000);
}

export interface Limits {
  depth: number;
  pages: number;
  posts: number;
  images: number;
}

const NO_LIMIT = Number.MAX_SAFE_INTEGER;

/** What a site's seed says wins over the project's settings. */
export function limitsOf(site: SiteRow, settings: Settings): Limits {
  return {
    depth: site.depth ?? settings.depth ?? NO_LIMIT,
    pages: site.maxPages ?? settings.maxPages ?? NO_LIMIT,
    posts: settings.maxPosts ?? NO_LIMIT,
    images: settings.images === "none" ? 0 : (settings.maxImages ?? NO_LIMIT),
  };
}

/** The time between two requests to an origin: what the user set, stretched by slow responses and by errors. */
export function crawlDelayOf(site: SiteRow, { latencyMs, slowdown }: OriginRow, settings: Settings): number {
  const rate = site.rate ?? settings.rate;
  if (rate === 0) return 0;
  // A slow origin is kept busy for half of the slots that it is allowed.
  const byLatency = latencyMs > EASY_LATENCY_MS ? (2 * latencyMs) / settings.hostConcurrency : 0;
  return Math.max(1000 / rate, Math.min(Math.max(1000 / rate, byLatency) * slowdown, SLOWEST_GAP_MS));
}

export function leaseMs(settings: Settings, render: boolean): number {
  return Math.ceil(settings.timeoutSeconds * 1000) + LEASE_SLACK_MS + (render ? 2 * MAX_RENDER_MS : 0);
}

/** False once a browser has been tried on the site's shells and has never brought out anything. */
export function rendersHelp({ rendersHelped, rendersWasted }: SiteRow): boolean {
  return rendersHelped > 0 || rendersWasted < RENDER_SAMPLE;
}

/** On a site that is mostly shells, a page is rendered at its first request. */
export function shouldRender(site: SiteRow, row: UrlRow, { render }: Settings): boolean {
  if (render !== "auto") return render === "always";
  return !!row.render || (site.rendersHelped >= RENDER_SAMPLE && site.rendersHelped * 2 > site.mined);
}

const digests = new WeakMap<Settings, string>();

/** Changes with any setting by which a URL is set aside. It is empty where there is none. */
export function filtersDigest(settings: Settings): string {
  const known = digests.get(settings);
  if (known !== undefined) return known;
  const lists = [settings.include, settings.exclude, settings.blockHost, settings.ignoreOptOut];
  const digest = lists.some(({ length }) => length > 0) ? idOf(JSON.stringify(lists)) : "";
  digests.set(settings, digest);
  return digest;
}

const AUXILIARY = kindsWhere(({ role }) => role === "auxiliary");

export function auxiliaryKinds({ sitemaps }: Settings): RequestKind[] {
  return AUXILIARY.filter((kind) => sitemaps || !KINDS[kind].listing);
}

/** The greatest rank and depth of what may be fetched. */
export interface Cutoff {
  rank: number;
  depth: number;
}

export const NO_CUTOFF: Cutoff = { rank: NO_LIMIT, depth: NO_LIMIT };

export function cutoffOf(site: SiteRow, limits: Limits, kind: RequestKind): Cutoff {
  return { rank: reachedLimit(site, limits, KINDS[kind].lane) ? AGAIN_RANK : limits.depth, depth: limits.depth };
}

/** The setting that keeps a site from fetching any more of this kind, or null. */
export function reachedLimit(site: SiteRow, limits: Limits, lane: Lane): string | null {
  if (site.retrying) return "retry-failed";
  if (lane === "image") return site.images >= limits.images ? "max-images" : null;
  if (site.pages >= limits.pages) return "max-pages";
  return site.posts >= limits.posts ? "max-posts" : null;
}

/** Whether one more request could overshoot a limit, should all those in flight succeed. */
export function couldOvershoot(site: SiteRow, limits: Limits, lane: Lane, inFlight: number): boolean {
  if (lane === "image") return site.images + inFlight >= limits.images;
  // Nobody knows how many posts a page holds until it is mined, so under that limit pages go one at a time.
  const unmined = inFlight + site.pages - site.mined;
  return site.pages + inFlight >= limits.pages || (limits.posts !== NO_LIMIT && unmined > 0);
}
