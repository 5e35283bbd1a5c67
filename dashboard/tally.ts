import type { Summary } from "../dataset/summary.ts";
import { total } from "../runtime/lag.ts";
import { REASONS, type Reason } from "../schemas/reasons/index.ts";
import { TOPIC_NAMES } from "../schemas/topics.ts";
import type { Project } from "../topology/project.ts";
import type { ReasonCount, Site, Slice, Totals } from "./api.ts";
import { Latest } from "./latest.ts";

const SITES_A_SLICE = 100;

/** Whatever is counted over the whole project. One summary serves every view and every open tab. */
export class Tally {
  readonly #summary: Latest<Summary>;

  constructor({ journal }: Project, summarise: () => Promise<Summary>) {
    this.#summary = new Latest(summarise, async () => total(await journal.bounds(TOPIC_NAMES), ({ end }) => end));
  }

  refresh(): Promise<void> {
    return this.#summary.refresh();
  }

  async knows(name: string): Promise<boolean> {
    return (await this.#summary.get()).sites.some(({ site }) => site === name);
  }

  async totals(): Promise<Totals> {
    const { sites, unexamined } = await this.#summary.get();
    const sum = (name: "pages" | "posts" | "images" | "duplicates" | "faces"): number =>
      total(sites, (site) => site[name]);
    const reasons = await this.reasons();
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
    const found = (await this.#summary.get()).sites.filter(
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
