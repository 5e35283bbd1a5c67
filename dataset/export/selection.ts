// Selects the rows of one export, for every format. Each generator streams one kind of row from the catalog, applies
// the filters, anonymises it for `--share`, and counts in `stats` what it keeps and omits.
import { keywordMatcher } from "../../extraction/text/keywords.ts";
import type { Project } from "../../project/open.ts";
import { urlId } from "../../schemas/ids.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { hasOptedOut, isExamined, minedAt, wordsOfPage } from "../catalog/lookups.ts";
import { isWithin } from "../filters.ts";
import { type ChunkRow, chunkRows } from "../rows/chunks.ts";
import { type ImageRow, imageRows } from "../rows/images.ts";
import { type OpenedPage, openPage, type PageRow, pageRow, storedPages } from "../rows/pages.ts";
import { byThread, type PostRow, postRows, postWithId, type ThreadRow, threadRow } from "../rows/posts.ts";
import { type RejectionRow, rejectionRows } from "../rows/rejections.ts";
import type { ExportPlan } from "./plan.ts";
import type { Sharing } from "./share/rows.ts";

/** An image's row before anonymising, and the post that shows it. */
export interface ImageUse {
  image: ImageRow;
  post: PostRow | undefined;
}

export class Selection {
  readonly project: Project;
  readonly catalog: Catalog;
  readonly plan: ExportPlan;
  readonly sharing: Sharing | null;
  readonly stats = new ExportStats();
  readonly #keywordsIn: (text: string) => string[];

  constructor(project: Project, catalog: Catalog, plan: ExportPlan, sharing: Sharing | null) {
    this.project = project;
    this.catalog = catalog;
    this.plan = plan;
    this.sharing = sharing;
    this.#keywordsIn = keywordMatcher(plan.filter.keywords);
  }

  *posts(): Generator<PostRow> {
    for (const post of this.#matchingPosts()) {
      this.stats.count(post.site, [post]);
      yield this.#shared(post);
    }
  }

  *chunks(): Generator<ChunkRow> {
    for (const post of this.#matchingPosts()) {
      const chunks = chunkRows(this.#shared(post), this.plan);
      this.stats.count(post.site, [post], chunks.length);
      yield* chunks;
    }
  }

  /** A whole thread is exported if any of its posts passes the filter. */
  *threads(): Generator<ThreadRow> {
    for (const all of byThread(postRows(this.catalog, this.plan.filter.sites))) {
      const posts = all.filter((post) => this.stats.keeps(this.#private(post)));
      const [first, ...rest] = posts;
      if (!first) continue;
      const matches = posts.some((post) => !this.#mismatch(post));
      if (!matches && !this.stats.keeps(this.#mismatch(first))) continue;
      this.stats.count(first.site, posts);
      yield threadRow([this.#shared(first), ...rest.map((post) => this.#shared(post))]);
    }
  }

  *images(): Generator<ImageRow> {
    for (const { image, post } of this.imageUses(this.stats)) {
      this.stats.count(image.site, post && [post]);
      yield this.sharing?.image(image, post) ?? image;
    }
  }

  /** An image is filtered by its post's date and text, and by its own alt text and caption. */
  *imageUses(stats: ExportStats): Generator<ImageUse> {
    let post: PostRow | undefined;
    for (const image of imageRows(this.catalog)) {
      if (!this.#isOfSite(image)) continue;
      if (image.postId !== post?.id) post = image.postId ? postWithId(this.catalog, image.postId) : undefined;
      const omission =
        this.#private(post) ??
        this.#private(image) ??
        this.#otherDate(post?.date ?? null) ??
        this.#otherKeywords(() => [image.alt, image.caption, post && wordsOf(post)].join("\n")) ??
        (this.sharing && !isExamined(this.catalog, image.duplicateOf ?? image.sha256) ? "unexamined" : null);
      if (stats.keeps(omission)) yield { image, post };
    }
  }

  async *pages(): AsyncGenerator<PageRow> {
    for await (const opened of this.openedPages()) yield pageRow(opened);
  }

  /** A page is filtered by its fetch date and by the text of its posts. */
  async *openedPages(): AsyncGenerator<OpenedPage> {
    const { catalog, project, stats } = this;
    for await (const page of storedPages(project, (id) => minedAt(catalog, id))) {
      if (!this.#isOfSite(page)) continue;
      const [id, fetchedAt] = [urlId(page.url), new Date(page.fetchedAt).toISOString()];
      const omission =
        (hasOptedOut(catalog, id) ? "opted-out" : null) ??
        this.#otherDate(fetchedAt) ??
        this.#otherKeywords(() => wordsOfPage(catalog, id));
      if (!stats.keeps(omission)) continue;
      stats.count(page.site, [{ fetchedAt }]);
      yield await openPage(project, page);
    }
  }

  *rejections(): Generator<RejectionRow> {
    for (const rejection of rejectionRows(this.catalog)) {
      if (!this.#isOfSite(rejection)) continue;
      this.stats.count(rejection.site);
      yield this.sharing?.rejection(rejection) ?? rejection;
    }
  }

  *#matchingPosts(): Generator<PostRow> {
    for (const post of postRows(this.catalog, this.plan.filter.sites)) {
      if (this.stats.keeps(this.#private(post) ?? this.#mismatch(post))) yield post;
    }
  }

  #shared(post: PostRow): PostRow {
    return this.sharing?.post(post) ?? post;
  }

  #isOfSite({ site }: { site: string }): boolean {
    const { sites } = this.plan.filter;
    return sites.length === 0 || sites.includes(site);
  }

  #private(row: { signedIn: boolean } | undefined): Omission | null {
    return this.sharing && row?.signedIn ? "signed-in" : null;
  }

  #mismatch(post: PostRow): Omission | null {
    return this.#otherDate(post.date) ?? this.#otherKeywords(() => wordsOf(post));
  }

  #otherDate(date: string | null): Omission | null {
    return isWithin(this.plan.filter, date) ? null : "other-date";
  }

  #otherKeywords(text: () => string): Omission | null {
    return this.plan.filter.keywords.length > 0 && this.#keywordsIn(text()).length === 0 ? "other-keywords" : null;
  }
}

/** As in the miner, the title counts as text of the opening post. */
function wordsOf({ position, title, text }: PostRow): string {
  return position === 1 && title ? `${title}\n${text}` : text;
}

/** The earliest and latest of some ISO 8601 dates. They are compared as text, which is right to within a day. */
export class Period {
  first = "";
  last = "";

  add(date: string | null | undefined): void {
    if (!date) return;
    if (!this.first || date < this.first) this.first = date;
    if (date > this.last) this.last = date;
  }
}

/** Why an export leaves out a row that the project holds. */
export const OMISSIONS = {
  "other-date": "Dated outside `--since` and `--until`, or not dated",
  "other-keywords": "None of the export's `--keywords` matches",
  "opted-out": "The page asks not to be indexed or used for AI",
  "signed-in": "Fetched while signed in, so `--share` leaves it out",
  unexamined: "Not examined for faces, so `--share` leaves it out",
  duplicate: "The same picture as another in the export, or a near copy",
} as const;
export type Omission = keyof typeof OMISSIONS;

/** What an export holds and leaves out, counted as it is written. */
export class ExportStats {
  readonly sources = new Map<string, { rows: number; written: Period; fetched: Period }>();
  readonly omitted = new Map<Omission, number>();

  get rows(): number {
    return [...this.sources.values()].reduce((sum, { rows }) => sum + rows, 0);
  }

  /** `dated` holds the posts or the page that the row was made from. */
  count(site: string, dated: { date?: string | null; fetchedAt?: string }[] = [], rows = 1): void {
    const source = this.sources.get(site) ?? { rows: 0, written: new Period(), fetched: new Period() };
    this.sources.set(site, source);
    source.rows += rows;
    for (const { date, fetchedAt } of dated) {
      source.written.add(date);
      source.fetched.add(fetchedAt);
    }
  }

  /** Counts the omission, if any. True if there is none. */
  keeps(omission: Omission | null): boolean {
    if (omission) this.omitted.set(omission, (this.omitted.get(omission) ?? 0) + 1);
    return omission === null;
  }
}
