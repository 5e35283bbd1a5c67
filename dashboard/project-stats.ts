import { setTimeout as sleep } from "node:timers/promises";
import type { SiteSummary, Summary } from "../dataset/catalog/summary.ts";
import type { SiteStatus } from "../processors/frontier/status.ts";
import type { Project } from "../project/open.ts";
import { sumOf } from "../runtime/flow/lag.ts";
import { REASONS, type Reason } from "../schemas/reasons.ts";
import { TOPIC_NAMES } from "../schemas/topics.ts";
import type { Paged, ReasonCount, Site, Totals } from "./api.ts";
import type { QueryPools } from "./query-pools.ts";

const SITES_PER_PAGE = 100;

const UNCOUNTED = { posts: 0, images: 0, duplicates: 0, faces: 0, rejections: {} };

/**
 * Project-wide stats, cached and shared by all views and open tabs. Site statuses are cheap to compute, so they are
 * cached separately and refreshed more often than the summary of results.
 */
export class ProjectStats {
  readonly #summary: CachedValue<Summary>;
  readonly #siteStatuses: CachedValue<SiteStatus[]>;

  constructor({ topics }: Project, queries: QueryPools) {
    const appended = async (): Promise<number> => sumOf(await topics.bounds(TOPIC_NAMES), ({ end }) => end);
    this.#summary = new CachedValue(async () => (await queries.run("summary")).value, appended);
    this.#siteStatuses = new CachedValue(async () => (await queries.run("siteStatuses")).value, appended);
  }

  refreshSiteStatuses(): Promise<void> {
    return this.#siteStatuses.refresh();
  }

  async hasSite(name: string): Promise<boolean> {
    return (await this.#siteStatuses.get()).some(({ site }) => site === name);
  }

  async #sites(): Promise<SiteSummary[]> {
    const [{ sites }, siteStatuses] = await Promise.all([this.#summary.get(), this.#siteStatuses.get()]);
    const counted = new Map(sites.map((site) => [site.site, site]));
    for (const status of siteStatuses) {
      const last = counted.get(status.site);
      // The frontier knows nothing of imported pages.
      const pages = Math.max(status.pages, last?.pages ?? 0);
      counted.set(status.site, { ...UNCOUNTED, ...last, ...status, pages });
    }
    return [...counted.values()].sort((a, b) => (a.site < b.site ? -1 : 1));
  }

  async totals(): Promise<Totals> {
    const [sites, { unexamined }, reasons] = await Promise.all([this.#sites(), this.#summary.get(), this.reasons()]);
    const sum = (name: "pages" | "posts" | "images" | "duplicates" | "faces"): number =>
      sumOf(sites, (site) => site[name]);
    const deadLetters = reasons.find(({ reason }) => reason === "dead-letter")?.count ?? 0;
    return {
      sites: sites.length,
      pages: sum("pages"),
      posts: sum("posts"),
      images: sum("images"),
      duplicates: sum("duplicates"),
      faces: sum("faces"),
      rejections: sumOf(reasons, ({ count }) => count) - deadLetters,
      deadLetters,
      unfinished: sites.filter(({ state, parked, paused }) => !paused && (state === "crawling" || parked > 0)).length,
      unexamined,
    };
  }

  async sites({ q = "", only, after = "" }: Partial<Record<"q" | "only" | "after", string>>): Promise<Paged<Site>> {
    const found = (await this.#sites()).filter(
      ({ site, trouble, failed }) =>
        site > after && site.includes(q.trim().toLowerCase()) && (only !== "trouble" || trouble || failed > 0),
    );
    const rows = found.slice(0, SITES_PER_PAGE);
    return { rows, next: found.length > rows.length ? (rows.at(-1)?.site ?? null) : null };
  }

  async reasons(only?: string): Promise<ReasonCount[]> {
    const { sites, rejections } = await this.#summary.get();
    const parts = [{ site: "", rejections }, ...sites].filter(({ site }) => !only || site === only);
    const counts = new Map<string, number>();
    for (const [reason, count] of parts.flatMap((part) => Object.entries(part.rejections))) {
      counts.set(reason, count + (counts.get(reason) ?? 0));
    }
    return [...counts]
      .map(([reason, count]) => ({ reason, count, meaning: REASONS[reason as Reason] ?? "" }))
      .sort((a, b) => b.count - a.count);
  }
}

/** A value stays fresh for this many times as long as it took to compute, which keeps its thread mostly idle. */
const COOLDOWN_FACTOR = 4;
const MIN_COOLDOWN_MS = 500;
/** A caller waits this long for a newer value, then takes the last one. */
const MAX_WAIT_MS = 300;

/** Caches a slow computation. It is repeated only when the value is requested and `version` has changed. */
export class CachedValue<T> {
  readonly #compute: () => Promise<T>;
  readonly #version: () => Promise<unknown>;
  #last: { value: T; version: unknown; freshUntil: number } | null = null;
  #computing: Promise<T> | null = null;

  constructor(compute: () => Promise<T>, version: () => Promise<unknown>) {
    this.#compute = compute;
    this.#version = version;
  }

  async get(): Promise<T> {
    const last = this.#last;
    if (!last) return this.#recompute();
    if (Date.now() < last.freshUntil || (await this.#version()) === last.version) return last.value;
    return Promise.race([this.#recompute(), sleep(MAX_WAIT_MS, last.value)]);
  }

  /** Resolves once `get` reflects everything that came before this call. */
  async refresh(): Promise<void> {
    await this.#computing;
    await this.#recompute();
  }

  #recompute(): Promise<T> {
    this.#computing ??= (async () => {
      const [began, version] = [Date.now(), await this.#version()];
      const value = await this.#compute();
      // The first run also folds the log, so its time says nothing about later runs.
      const cost = this.#last ? Date.now() - began : 0;
      this.#last = { value, version, freshUntil: Date.now() + Math.max(MIN_COOLDOWN_MS, cost * COOLDOWN_FACTOR) };
      return value;
    })().finally(() => {
      this.#computing = null;
    });
    return this.#computing;
  }
}
