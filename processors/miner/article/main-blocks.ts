import type { Region } from "../draft.ts";
import type { Node, Tree } from "../html/tree.ts";
import { type Block, blocksOf } from "./blocks.ts";
import { featuresOf, withContext } from "./features.ts";
import { chanceBy, type Forest } from "./forest.ts";
import model from "./model.json" with { type: "json" };

const KEEP_FROM = 0.45;

/** The blocks of a page's main text, sought everywhere but in the given posts. */
export function mainBlocks(tree: Tree, heading: Node | undefined, posts: Region[]): Block[] {
  const masked = new Uint8Array(tree.nodes.length);
  for (const { start, end } of posts) masked.fill(1, start, end);
  const blocks = blocksOf(tree, masked);
  const rows = featuresOf(tree, blocks, heading);
  const first = rows.map((row) => chanceBy(model.first as Forest, row));
  const chances = withContext(tree, blocks, rows, first).map((row) => chanceBy(model.second as Forest, row));
  // A page with a short or unusual text has no block that the model is sure of, so the bar follows the best one.
  const surest = chances.reduce((most, chance) => Math.max(most, chance), 0);
  const bar = Math.max(0.02, KEEP_FROM * surest);
  return blocks.filter((block, at) => (chances[at] as number) >= bar && !heading?.contains(block.runs[0] as Node));
}
