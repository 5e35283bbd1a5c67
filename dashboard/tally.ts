import type { SiteSummary, Summary } from "../dataset/summary.ts";
import { total } from "../runtime/lag.ts";
import { REASONS, type Reason } from "../schemas/reasons/index.ts";
import { TOPIC_NAMES } from "../schemas/topics.ts";
import type { Project } from "../topology/project.ts";
import type { Standing } from "../topology/sites.ts";
import type { ReasonCount, Site, Slice, Totals } from "./api.ts";
import type { Lanes } from "./lanes.ts";
import { Latest } from "./latest.ts";

const SITES_A_SLICE = 100;

const UNCOUNTED = { posts: 0, images: 0, duplicates: 0, faces: 0, rejections: {} };

/**
 * Whatever is counted over the whole project, once for every view and open tab. How the sites stand is quick to learn,
 * so it is kept fresher than the summary of their results.
 */
export class Tally {
  readonly #summary: Latest<Summary>;
  readonly #standings: Latest<Standing[]>;

  constructor({ journal }: Project, lanes: Lanes) {
    const appended = async (): Promise<number> => total(await journal.bounds(TOPIC_NAMES), ({ end }) => end);
    this.#summary = new Latest(async () => (await lanes.ask("summary")).value, appended);
    this.#standings = new Latest(async () => (await lanes.ask("standings")).value, appended);
  }

  refreshStandings(): Promise<void> {
    return this.#standings.refresh();
  }

  async knows(name: string): Promise<boolean> {
    return (await this.#standings.get()).some(({ site }) => site === name);
  }

  async #sites(): Promise<SiteSummary[]> {
    const [{ sites }, standings] = await Promise.all([this.#summary.get(), this.#standings.get()]);
    const counted = new Map(sites.map((site) => [site.site, site]));
    for (const standing of standings) {
      const last = counted.get(standing.site);
      // The frontier knows nothing of imported pages.
      const pages = Math.max(standing.pages, last?.pages ?? 0);
      counted.set(standing.site, { ...UNCOUNTED, ...last, ...standing, pages });
    }
    return [...counted.values()].sort((a, b) => (a.site < b.site ? -1 : 1));
  }

  async totals(): Promise<Totals> {
    const [sites, { unexamined }, reasons] = await Promise.all([this.#sites(), this.#summary.get(), this.reasons()]);
    const sum = (name: "pages" | "posts" | "images" | "duplicates" | "faces"): number =>
      total(sites, (site) => site[name]);
    const deadLetters = reasons.find(({ reason }) => reason === "dead-letter")?.count ?? 0;
    return {
      sites: sites.length,
      pages: sum("pages"),
      posts: sum("posts"),
      images: sum("images"),
      duplicates: sum("duplicates"),
      faces: sum("faces"),
      rejections: total(reasons, ({ count }) => count) - deadLetters,
      deadLetters,
      unfinished: sites.filter(({ state, parked, paused }) => !paused && (state === "crawling" || parked > 0)).length,
      unexamined,
    };
  }

  async sites({ q = "", only, after = "" }: Partial<Record<"q" | "only" | "after", string>>): Promise<Slice<Site>> {
    const found = (await this.#sites()).filter(
      ({ site, trouble, failed }) =>
        site > after && site.includes(q.trim().toLowerCase()) && (only !== "trouble" || trouble || failed > 0),
    );
    const rows = found.slice(0, SITES_A_SLICE);
    return { rows, next: found.length > rows.length ? (rows.at(-1)?.site ?? null) : null };
  }

  /** The commonest first. */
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
