import { urlId } from "../schemas/ids.ts";
import type { Refusal } from "../schemas/reasons.ts";
import { selectorsOf } from "../schemas/recipe.ts";
import type { ImageLink, Link, PageKind } from "../schemas/records/links.ts";
import type { Post, Strategy } from "../schemas/records/posts.ts";
import type { Settings } from "../schemas/settings/index.ts";
import { MINING_SETTINGS } from "../schemas/settings/mining.ts";
import { siteOf } from "../schemas/url.ts";
import { type ExtractedPost, extract, type StrategyTrace } from "./extract.ts";
import { distinctImages, galleryOf } from "./fields/images.ts";
import { titleOf } from "./fields/title.ts";
import { TooComplex } from "./html/parse.ts";
import { select } from "./html/select.ts";
import { lineOf } from "./html/text.ts";
import type { Node } from "./html/tree.ts";
import { threadIdOf, withIds } from "./identity.ts";
import { linksOf, type Unfollowed } from "./links.ts";
import { type Teasers, teasersOf } from "./listing.ts";
import { type PageSource, ParsedPage } from "./page.ts";
import { byModule } from "./strategies/module.ts";
import { keywordMatcher } from "./text/keywords.ts";

export type MiningSettings = Pick<Settings, keyof typeof MINING_SETTINGS>;

/** Only the settings that the miner reads, since they are copied to a worker thread with every page. */
export function miningSettings(settings: Settings): MiningSettings {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => name in MINING_SETTINGS)) as MiningSettings;
}

export interface MineResult {
  /** Absent if the page could not be parsed. It holds the parsed tree, so it must not cross to another thread. */
  details?: PageDetails;
  pageKind: PageKind;
  threadId: string;
  title: string | null;
  /** The kept posts. */
  posts: Post[];
  links: Link[];
  images: ImageLink[];
  /** Why no post is kept. */
  refusal: Refusal | null;
  trials: StrategyTrace[];
  unfollowed: Partial<Record<Unfollowed, number>>;
}

/** Intermediate results, before keywords filter the posts. */
export interface PageDetails {
  page: ParsedPage;
  posts: ExtractedPost[];
  /** Links that are the titles of rows or cards. */
  titles: Node[];
}

/** Extracts a page's posts, links and images. The result depends only on the arguments, not on the clock. */
export async function minePage(
  source: PageSource,
  settings: MiningSettings,
  without: Strategy[] = [],
): Promise<MineResult> {
  try {
    return await mineParsed(new ParsedPage(source), settings, without);
  } catch (error) {
    if (!(error instanceof TooComplex)) throw error;
    const refusal: Refusal = { reason: "too-complex", detail: error.message };
    return {
      pageKind: "other",
      threadId: urlId(source.url),
      title: null,
      posts: [],
      links: [],
      images: [],
      refusal,
      trials: [],
      unfollowed: {},
    };
  }
}

async function mineParsed(page: ParsedPage, settings: MiningSettings, without: Strategy[]): Promise<MineResult> {
  const recipe = selectorsOf(Object.entries(settings.recipes).find(([site]) => site === siteOf(page.url))?.[1]);
  const [named] = recipe?.title ? select(page.tree, recipe.title) : [];
  const title = named ? { text: lineOf(named), node: named } : titleOf(page);
  let teasers: Teasers | undefined;
  const extracted = extract(page, {
    title,
    recipe,
    without,
    teasers: () => (teasers ??= teasersOf(page)),
    custom: settings.minerModule ? await byModule(page, settings.minerModule) : undefined,
  });
  const { kind, posts: found, trials } = extracted;

  const threadId = threadIdOf(page, title);
  const matches = keywordMatcher(settings.keywords);
  const inTitle = matches(title.text ?? "");
  const all = withIds(threadId, found).map((post, at) => ({
    ...post,
    position: at + 1,
    // The title counts as text of the opening post.
    keywords: [...new Set([...(at === 0 || settings.match === "page" ? inTitle : []), ...matches(post.text)])],
  }));
  if (settings.images === "all" && all[0]) all[0].images = withGallery(page, all);
  const matching = settings.keywords.length === 0 ? all : all.filter(({ keywords }) => keywords.length > 0);
  const kept = settings.match === "page" && matching.length > 0 ? all : matching;
  const images = settings.images === "none" ? [] : distinctImages(kept.flatMap((post) => post.images));
  const titles = kind === "listing" ? (teasers ?? teasersOf(page)).links : [];

  return {
    details: { page, posts: found, titles },
    pageKind: kind,
    threadId,
    title: title.text,
    posts: kept.map(({ nativeId, dateIsRelative, ...post }) => ({
      ...post,
      images: post.images.map(({ fallbackUrl, ...image }) => image),
    })),
    ...linksOf(page, {
      kind,
      titles,
      permalinks: found.map(({ permalink }) => permalink),
      matches: settings.keywords.length > 0 ? (text) => matches(text).length > 0 : null,
    }),
    images: images.map(({ url, fallbackUrl }) => ({ url, fallbackUrl })),
    refusal: kept.length > 0 ? null : refusalOf(kind, all.length, trials),
    trials,
  };
}

/** The first post's images, with those of the page that no post shows. */
function withGallery(page: ParsedPage, posts: ExtractedPost[]): ExtractedPost["images"] {
  const shown = new Set(posts.flatMap(({ images }) => images.map(({ url }) => url)));
  return [...(posts[0]?.images ?? []), ...galleryOf(page).filter(({ url }) => !shown.has(url))];
}

function refusalOf(kind: PageKind, posts: number, trials: StrategyTrace[]): Refusal {
  const searched = posts === 1 ? "post" : `${posts} posts`;
  if (posts > 0) return { reason: "no-keyword", detail: `No keyword is in the title or in the ${searched}` };
  if (kind === "listing") return { reason: "listing", detail: "Its links were taken" };
  return { reason: "no-posts", detail: trials.findLast(({ way }) => way !== "json-ld")?.note ?? "" };
}

/** A warning if the site's recipe found nothing on a page where another strategy found posts. */
export function recipeMiss(url: string, { trials }: Pick<MineResult, "trials">): string | null {
  const missed = trials.find(({ way, found }) => way === "recipe" && !found);
  const instead = trials.find(({ found }) => found);
  if (!missed || !instead) return null;
  return `The recipe for ${siteOf(url)} no longer fits ${url}: ${missed.note}. The posts were found by ${instead.way}; run gleaner learn again, or edit the recipe.`;
}
