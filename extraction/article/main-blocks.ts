import { Hint } from "../html/hints.ts";
import type { Node, Tree } from "../html/tree.ts";
import { type Block, blocksOf, charsOf } from "./blocks.ts";
import { featuresOf } from "./features.ts";
import { chanceBy, type Forest } from "./forest.ts";
import model from "./model.json" with { type: "json" };

const KEEP_FROM = 0.5;
const LEAST_CHANCE = 0.1;

const isPromotion = ({ hints, chars }: Node): boolean => (hints & (Hint.promotion | Hint.advert)) !== 0 && chars < 150;

/** WordPress's block themes put the writer's text in this, and labels such as "Tags:" in plain paragraphs after it. */
const isPostContent = ({ classes }: Node): boolean => classes.names.includes("wp-block-post-content");

/** The blocks of a page's main text, sought everywhere but in the given ranges of nodes. */
export function mainBlocks(tree: Tree, heading: Node | undefined, taken: { start: number; end: number }[]): Block[] {
  const masked = new Uint8Array(tree.nodes.length);
  for (const { start, end } of taken) masked.fill(1, start, end);
  const blocks = blocksOf(tree, masked);
  if (blocks.length === 0) return [];
  const chances = featuresOf(tree, blocks, heading).map((row) => chanceBy(model as Forest, row));
  // A page with a short or unusual text has no block that the model is sure of, so the bar follows the best one.
  const surest = chances.reduce((most, chance) => Math.max(most, chance), 0);
  const hasText = tree.tagged("article").length === 1 || blocks.some(({ chars, linkChars }) => chars - linkChars > 200);
  const bar = Math.max(hasText ? 0 : LEAST_CHANCE, KEEP_FROM * surest);
  const main = blocks.filter(
    (block, at) =>
      (chances[at] as number) >= bar &&
      !block.element.closest(isPromotion, 2) &&
      !heading?.contains(block.runs[0] as Node),
  );
  const marked = main.filter(({ element }) => element.closest(isPostContent, 6));
  return marked.length > 0 && charsOf(marked) > 4 * (charsOf(main) - charsOf(marked)) ? marked : main;
}
