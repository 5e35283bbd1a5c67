import { type Draft, type DraftImage, EMPTY_DRAFT } from "../draft.ts";
import { distinctImages, imageAt, imagesAndMediaIn } from "../fields/images.ts";
import { Hint } from "../html/hints.ts";
import { proseOf } from "../html/text.ts";
import type { Node, Tree } from "../html/tree.ts";
import { ARTICLE_TYPE, imagesOf, isOfType, THREAD_TYPE } from "../json-ld.ts";
import type { ParsedPage } from "../page.ts";
import { IMAGE_META } from "../tables/media.ts";
import { NUMBERED_THREAD } from "../tables/urls.ts";
import { showsDate } from "../thread/marks.ts";
import type { Block } from "./blocks.ts";
import { articleAuthor, articleDate, type Extent, ownItems } from "./byline.ts";

const BESIDE_TEXT =
  Hint.related |
  Hint.aside |
  Hint.share |
  Hint.promotion |
  Hint.author |
  Hint.biography |
  Hint.navigation |
  Hint.comment;

export function declaresThread(page: ParsedPage): boolean {
  return (
    page.items.some((item) => isOfType(item, THREAD_TYPE)) || NUMBERED_THREAD.some((pattern) => pattern.test(page.url))
  );
}

export function declaresArticle(page: ParsedPage): boolean {
  if (declaresThread(page)) return false;
  return page.meta.has("article:published_time") || page.items.some((item) => isOfType(item, ARTICLE_TYPE));
}

function extentOf(blocks: Block[], heading: Node | undefined, before: number): Extent {
  const start = blocks[0]?.runs[0]?.index ?? 0;
  const end = (blocks.at(-1)?.runs.at(-1)?.index ?? 0) + 1;
  return { head: heading && heading.index < end ? heading.index : start, start, end, before };
}

/** The smallest element around a range of nodes, other than a paragraph. */
function containerOf(tree: Tree, start: number, end: number): Node {
  return tree.at(start).parent?.closest((node) => node.end >= end && node.tag !== "p") ?? tree.root;
}

/** The cover image in the page's metadata, unless the text already shows it at some size. */
function coverOf(page: ParsedPage, shown: DraftImage[]): DraftImage | null {
  const reference = ownItems(page).flatMap((item) => imagesOf(item, page.items))[0] ?? page.firstMeta(IMAGE_META);
  const cover = imageAt(page.resolve(reference));
  const fileOf = ({ url }: DraftImage): string | undefined => url.split("?")[0];
  return cover && !shown.some((image) => fileOf(image) === fileOf(cover)) ? cover : null;
}

/** Builds a post from blocks of main text. `before` is the node index where its replies begin. */
export function readArticle(
  page: ParsedPage,
  blocks: Block[],
  heading: Node | undefined,
  before: number,
): { opening: Draft; body: Node } {
  const { tree } = page;
  const extent = extentOf(blocks, heading, before);
  const isByline = ({ chars, text, runs }: Block, at: number): boolean =>
    at < 3 && at < blocks.length - 1 && chars < 80 && !/[.!?]$/.test(text) && runs.some((run) => showsDate(page, run));
  const kept = new Set(blocks.filter((block, at) => !isByline(block, at)).flatMap(({ runs }) => runs));
  const ancestors = new Set<Node>();
  for (const { element } of blocks) element.closest((node) => ancestors.size === ancestors.add(node).size);
  const body = containerOf(tree, extent.start, extent.end);
  const isBeside = (node: Node): boolean =>
    node.end <= Math.min(extent.head, body.index) ||
    node.index >= Math.min(before, body.parent && body.tag !== "body" ? body.end : extent.end + 10) ||
    (!ancestors.has(node) && ((node.hints & BESIDE_TEXT) !== 0 || node.tag === "aside" || node.tag === "nav"));
  const withTitle = containerOf(tree, Math.min(extent.head, extent.start), extent.end);
  const { images, media } = imagesAndMediaIn(page, [withTitle], isBeside);
  const isArticle = declaresArticle(page) || page.meta.get("og:type") === "article";
  const opening = {
    ...EMPTY_DRAFT,
    ...proseOf(body, (node) => !node.tag && !kept.has(node)),
    ...articleAuthor(page, extent),
    ...articleDate(page, extent),
    permalink: page.url,
    images: distinctImages([isArticle ? coverOf(page, images) : null, ...images]),
    media,
  };
  return { opening, body };
}
