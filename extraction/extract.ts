// Finds a page's posts and decides its kind by trying strategies in turn: the user's module, the site's recipe,
// microdata or a known engine, induction, then main text. JSON-LD replaces what the markup gave if it holds more.
import type { Recipe } from "../schemas/recipe.ts";
import type { PageKind } from "../schemas/records/links.ts";
import { STRATEGIES, type Strategy } from "../schemas/records/posts.ts";
import { articleAuthor, articleDate } from "./article/byline.ts";
import { declaresArticle, declaresThread } from "./article/read.ts";
import { type Draft, notFound, type Region, type StrategyResult } from "./draft.ts";
import type { Title } from "./fields/title.ts";
import type { Node } from "./html/tree.ts";
import type { Teasers } from "./listing.ts";
import type { ParsedPage } from "./page.ts";
import { byJsonLd, preloadedPosts } from "./strategies/embedded-json.ts";
import { byInduction } from "./strategies/induction.ts";
import { byMainText } from "./strategies/main-text.ts";
import { byEngine, byMicrodata, byRecipe, engineListing } from "./strategies/selectors.ts";
import { readRegions } from "./thread/read.ts";

export type ExtractedPost = Draft & { foundBy: Strategy };

/** One strategy's result on a page, as `--explain` prints it. */
export interface StrategyTrace {
  way: Strategy;
  found: boolean;
  note: string;
}

export interface Extraction {
  kind: PageKind;
  posts: ExtractedPost[];
  /** Where the posts lie, if they were found in repeated markup. */
  regions: Region[];
  /** The element around the article or opening post, if that was found as main text. */
  mainText?: Node;
  trials: StrategyTrace[];
}

export interface ExtractOptions {
  title: Title;
  teasers: () => Teasers;
  /** What the user's module returned, if there is one. */
  custom?: StrategyResult<Draft[]> | undefined;
  recipe?: Recipe | undefined;
  /** Strategies to skip, to test the others. */
  without: Strategy[];
}

const by = (foundBy: Strategy, drafts: Draft[]): ExtractedPost[] => drafts.map((draft) => ({ ...draft, foundBy }));

export function extract(page: ParsedPage, options: ExtractOptions): Extraction {
  const trials: StrategyTrace[] = [];
  const attempt: TryStrategy = (strategy, run) => {
    if (options.without.includes(strategy)) return undefined;
    const result = run();
    trials.push({ way: strategy, found: result.found !== null, note: result.note });
    return result;
  };
  const finish = (kind: PageKind, posts: ExtractedPost[], regions: Region[] = []): Extraction => {
    const used = new Set(posts.map(({ foundBy }) => foundBy));
    for (const trace of trials.filter(({ way, found }) => found && !used.has(way))) {
      Object.assign(trace, { found: false, note: `${trace.note}, set aside for other evidence` });
    }
    trials.sort((a, b) => STRATEGIES.indexOf(a.way) - STRATEGIES.indexOf(b.way));
    return { kind, posts, regions, trials };
  };
  const kindOf = (): PageKind => (declaresArticle(page) ? "article" : "thread");

  const { custom, recipe } = options;
  const own = custom && attempt("module", () => custom)?.found;
  if (own) return finish(kindOf(), by("module", own));
  const named = recipe && attempt("recipe", () => byRecipe(page, recipe))?.found;
  const drafts = named ? readRegions(page, named) : [];
  if (named && drafts.length > 0) {
    const [first, ...rest] = drafts as [Draft];
    const opening = withByline(page, first, named, options.title.node);
    return finish(kindOf(), by("recipe", [opening, ...rest]), named);
  }

  const shown = fromMarkup(page, options, attempt);
  const declared = shown.kind === "listing" ? undefined : attempt("json-ld", () => byJsonLd(page, shown.posts));
  if (declared?.found) return finish(declared.isThread ? "thread" : "article", by("json-ld", declared.found));
  return { ...shown, ...finish(shown.kind, shown.posts, shown.regions) };
}

/** An article's author and date are in its byline or metadata, unless the recipe has found them. */
function withByline(page: ParsedPage, draft: Draft, regions: Region[], heading: Node | undefined): Draft {
  const [{ body, author, date }, reply] = regions as [Region, Region?];
  if (!declaresArticle(page)) return draft;
  const extent = {
    head: heading?.index ?? body.index,
    start: body.index,
    end: body.end,
    before: reply?.start ?? page.tree.nodes.length,
  };
  return { ...draft, ...(!author && articleAuthor(page, extent)), ...(!date && articleDate(page, extent)) };
}

type TryStrategy = <A extends StrategyResult<unknown>>(strategy: Strategy, run: () => A) => A | undefined;
type MarkupResult = Omit<Extraction, "trials">;

function fromMarkup(page: ParsedPage, options: ExtractOptions, attempt: TryStrategy): MarkupResult {
  const known = options.without.includes("engine") ? undefined : byEngine(page);
  const isForum = known?.found && !known.engine?.comments;
  const marked = attempt("microdata", () => byMicrodata(page, isForum ? known.found : null))?.found;
  if (marked)
    return isForum ? thread(page, "microdata", marked) : withOpening(page, options, attempt, "microdata", marked);
  if (known?.found) {
    attempt("engine", () => known);
    return isForum ? thread(page, "engine", known.found) : withOpening(page, options, attempt, "engine", known.found);
  }
  if (known) {
    const preloaded = preloadedPosts(page);
    const listing = preloaded.length === 0 && !declaresArticle(page) && !declaresThread(page) && engineListing(page);
    const note = listing ? `a list of threads or boards of ${listing.name}` : known.note;
    attempt("engine", () =>
      preloaded.length > 0 ? { found: preloaded, note: "Discourse, preloaded posts" } : notFound(note),
    );
    if (preloaded.length > 0) return { kind: "thread", posts: by("engine", preloaded), regions: [] };
    if (listing) return { kind: "listing", posts: [], regions: [] };
  }
  const induced = attempt("induction", () => byInduction(page, options.teasers(), options.title.node))?.found;
  return withOpening(page, options, attempt, "induction", induced ?? []);
}

function thread(page: ParsedPage, strategy: Strategy, regions: Region[]): MarkupResult {
  return { kind: "thread", posts: by(strategy, readRegions(page, regions)), regions };
}

/** Adds the main text, if any: an article or opening post above the repeated posts, or the page's only post. */
function withOpening(
  page: ParsedPage,
  options: ExtractOptions,
  attempt: TryStrategy,
  strategy: Strategy,
  regions: Region[],
): MarkupResult {
  const replies = thread(page, strategy, regions);
  const found = { regions, drafts: replies.posts, isCertain: strategy !== "induction" };
  const main = attempt("article", () => byMainText(page, options.title.node, options.teasers, found));
  if (!main?.found)
    return replies.posts.length > 0 ? replies : { kind: main?.isListing ? "listing" : "other", posts: [], regions: [] };
  const { opening, body, kind, keepsReplies } = main.found;
  const first = by("article", [opening]);
  return keepsReplies
    ? { kind, posts: [...first, ...replies.posts], regions, mainText: body }
    : { kind, posts: first, regions: [], mainText: body };
}
