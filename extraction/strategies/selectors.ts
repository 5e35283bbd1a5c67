import type { Recipe } from "../../schemas/recipe.ts";
import { notFound, type Region, type StrategyResult } from "../draft.ts";
import { Hint } from "../html/hints.ts";
import { matcher, outermost, select } from "../html/select.ts";
import type { Node } from "../html/tree.ts";
import type { ParsedPage } from "../page.ts";
import { ENGINES, type Engine } from "../tables/engines.ts";
import { hasAuthorAndDate } from "../thread/marks.ts";
import { findAround, loneRegion, regionsOf } from "../thread/regions.ts";

function regionsAround(page: ParsedPage, bodies: Node[]): Region[] {
  const isComplete = (region: Region): boolean => hasAuthorAndDate(page, region);
  return bodies.length === 1 ? bodies.map((body) => loneRegion(body, isComplete)) : regionsOf(bodies, isComplete);
}

/** The first body of each post. A post that holds its replies ends where the first of them begins. */
function regionsWithin(posts: Node[], isBody: (node: Node) => boolean): Region[] {
  return posts.flatMap((post, at) => {
    const end = Math.min(post.end, posts[at + 1]?.index ?? post.end);
    const body = post.find((node) => node.index >= end || (node.tag !== "" && isBody(node)));
    return body && body.index < end ? [{ body, start: post.index, end: Math.max(end, body.end) }] : [];
  });
}

function fieldIn(region: Region, selector: string | undefined, needsText: boolean): Node | undefined {
  if (!selector) return undefined;
  const test = matcher(selector);
  return findAround(region, (node) => node.tag !== "" && (node.chars > 0 || !needsText) && test(node));
}

export function byRecipe(page: ParsedPage, recipe: Recipe): StrategyResult<Region[]> {
  const isBody = matcher(recipe.body);
  const regions = recipe.post
    ? regionsWithin(select(page.tree, recipe.post), isBody)
    : regionsAround(page, outermost(select(page.tree, recipe.body)));
  const selector = [recipe.post, recipe.body].filter(Boolean).join(" … ");
  if (regions.length === 0) return notFound(`nothing matches ${selector}`);
  const remove = recipe.remove ? matcher(recipe.remove) : undefined;
  return {
    found: regions.map((region) => ({
      ...region,
      remove,
      author: fieldIn(region, recipe.author, true),
      date: fieldIn(region, recipe.date, false),
    })),
    note: `${regions.length} × ${selector}`,
  };
}

const ENGINE_CLASSES = new Set(ENGINES.flatMap(({ markers, listing = [] }) => [...markers, ...listing]));

function countEngineClasses({ tree }: ParsedPage): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { names, nodes } of tree.classLists) {
    for (const name of names) if (ENGINE_CLASSES.has(name)) counts.set(name, (counts.get(name) ?? 0) + nodes.length);
  }
  return counts;
}

const isSignature = (node: Node): boolean => (node.hints & Hint.signature) !== 0;

export function byEngine(page: ParsedPage): StrategyResult<Region[]> & { engine?: Engine } {
  const present = countEngineClasses(page);
  const marked = ENGINES.filter(({ markers }) => markers.some((name) => present.has(name)));
  for (const engine of marked) {
    const found = byRecipe(page, engine.recipe).found?.filter(({ body }) => !body.closest(isSignature, 2));
    if (found?.length) return { found, engine, note: `${engine.name}, ${found.length} posts` };
  }
  if (marked.length === 0) return notFound("no known engine's classes are on the page");
  return notFound(`the page has classes of ${marked.map(({ name }) => name).join(" and ")}, but none of its posts`);
}

export function engineListing(page: ParsedPage): Engine | undefined {
  const present = countEngineClasses(page);
  return ENGINES.find(({ listing }) => listing?.some((name) => (present.get(name) ?? 0) > 1));
}

const POST_TYPE = /\/(DiscussionForumPosting|SocialMediaPosting|Question|Answer|Comment|UserComments)$/;

/** `known` holds the posts that the engine's selectors found. The microdata must agree with them. */
export function byMicrodata(page: ParsedPage, known: Region[] | null): StrategyResult<Region[]> {
  const { tree } = page;
  const typeOf = (node: Node): string =>
    node.parent?.closest((scope) => scope.attr("itemtype") !== undefined)?.attr("itemtype") ?? "";
  const texts = tree.withItemprop.filter(
    (node) => /^(text|commentText|articleBody)$/.test(node.itemprop) && node.tag !== "meta",
  );
  const bodies = outermost(texts.filter((node) => POST_TYPE.test(typeOf(node))));
  if (bodies.length < 2) return notFound(`${bodies.length === 0 ? "no" : "only one"} post is marked with its text`);
  if (known) {
    const agrees = known.length === bodies.length && known.every(({ body }, at) => body.chars === bodies[at]?.chars);
    return agrees
      ? { found: known, note: `${known.length} marked posts` }
      : notFound(`its ${bodies.length} texts are not the ${known.length} posts shown`);
  }
  const alike = bodies[1]?.classes.nodes.filter(({ path }) => path === bodies[1]?.path) ?? [];
  if (alike.length > bodies.length) return notFound(`${bodies.length} of ${alike.length} posts are marked`);
  const regions = regionsAround(page, bodies);
  // Questions and answers with no author and no date are a page's FAQ.
  if (!regions.some((region) => hasAuthorAndDate(page, region)))
    return notFound("the marked texts have no author and date");
  return { found: regions, note: `${regions.length} marked posts` };
}
