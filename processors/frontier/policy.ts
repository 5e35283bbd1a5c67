import type { Settings } from "../../schemas/settings/index.ts";
import type { SiteRow } from "./tables.ts";

export const MAX_REDIRECTS = 10;
/** RFC 9309 lets a robots.txt be trusted for a day. */
export const ROBOTS_LIFE_MS = 24 * 3_600_000;
/** An origin that fails this often in a row, some four minutes with the rests between, is left for the next crawl. */
export const MAX_FAILURES = 10;
/** So is one that asks for a longer rest than this. */
export const MAX_HOLD_MS = 15 * 60_000;
/** How long an origin rests when the fault is our own network's. */
export const OFFLINE_REST_MS = 5000;
/** A lease outlives its request's time limit by this much, for the way there and back. */
export const LEASE_SLACK_MS = 30_000;
/** Listings of a seed, and threads of each, that are fetched before the rest so that a short crawl sees real posts. */
export const SAMPLE_SIZE = 3;

/** The rest after the nth failure in a row: a second, doubling up to a minute. */
export function backoffMs(failures: number): number {
  return Math.min(1000 * 2 ** (failures - 1), 60_000);
}

export interface Limits {
  depth: number;
  pages: number;
  posts: number;
  images: number;
  /** The least time between two requests to one host. */
  gapMs: number;
}

const NO_LIMIT = Number.MAX_SAFE_INTEGER;

/** What a site's seed says wins over the project's settings. */
export function limitsOf(site: SiteRow, settings: Settings): Limits {
  const rate = site.rate ?? settings.rate;
  return {
    depth: site.depth ?? settings.depth ?? NO_LIMIT,
    pages: site.maxPages ?? settings.maxPages ?? NO_LIMIT,
    posts: settings.maxPosts ?? NO_LIMIT,
    images: settings.images === "none" ? 0 : (settings.maxImages ?? NO_LIMIT),
    gapMs: rate > 0 ? 1000 / rate : 0,
  };
}

export type Lane = "page" | "image";

/** The setting that keeps a site from fetching any more of this kind, or null. */
export function spentLimit(site: SiteRow, limits: Limits, lane: Lane): string | null {
  if (site.paused) return "paused";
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
