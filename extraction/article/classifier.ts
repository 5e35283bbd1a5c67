// The block classifier decides which blocks of a page are main text. Each block becomes a row of numeric features,
// which gradient-boosted trees score. A change to the features needs a new model.json: see bench/miner-fit.mjs.
import type { Range } from "../draft.ts";
import { Hint } from "../html/hints.ts";
import type { Node, Tree } from "../html/tree.ts";
import { BOILERPLATE_PHRASES } from "../tables/hints.ts";
import { HEADING_TAGS } from "../tables/tags.ts";
import { PrefixSums } from "../thread/marks.ts";
import { type Block, blocksOf, charsOf } from "./blocks.ts";
import model from "./model.json" with { type: "json" };

const HINTS = Object.values(Hint);
const OWN_TAGS = ["p", "li", "div", "td", "h1", "h2", "h3", "pre"];
const TAGS_AROUND =
  "article main nav aside header footer form figure figcaption blockquote table ul ol button label noscript details em".split(
    " ",
  );
const BIT_OF_TAG = new Map(TAGS_AROUND.map((tag, bit) => [tag, 1 << bit]));
const SENTENCE_END = /[.!?。！？…]["'”’)]?$/;
const LEVELS = 4;

const proseIn = ({ chars, linkChars }: Block): number =>
  chars - linkChars >= 50 && linkChars * 2 < chars ? chars - linkChars : 0;
const share = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);

function blockSums(tree: Tree, blocks: Block[], valueFor: (block: Block, at: number) => number): PrefixSums {
  const values = new Float64Array(tree.nodes.length);
  for (const [at, block] of blocks.entries()) values[(block.runs[0] as Node).index] = valueFor(block, at);
  return new PrefixSums(tree.nodes, (node) => values[node.index] as number);
}

/** The nearest ancestors that each add text. Wrappers that add none are skipped. */
function widerAncestors(block: Block): Node[] {
  const wider: Node[] = [];
  let node = block.element;
  let chars = block.chars;
  while (wider.length < LEVELS) {
    while (node.parent && node.chars <= chars) node = node.parent;
    wider.push(node);
    chars = node.chars;
  }
  return wider;
}

/** The element whose own paragraphs hold the most prose. */
function densest(blocks: Block[], wider: Node[][], root: Node): Node {
  const votes = new Map<Node, number>();
  let winner = root;
  for (const [at, block] of blocks.entries()) {
    for (const [level, node] of (wider[at] as Node[]).slice(0, 2).entries()) {
      votes.set(node, (votes.get(node) ?? 0) + proseIn(block) / (level + 1));
      if ((votes.get(node) ?? 0) > (votes.get(winner) ?? 0)) winner = node;
    }
  }
  return winner;
}

/** Per hint, the share of prose in the nearest ancestor with it: a `sidebar` that holds all of it is just layout. */
function hintScopes(block: Block, prose: PrefixSums, total: number, row: number[]): void {
  const first = row.length;
  for (const _ of HINTS) row.push(2);
  let seen = 0;
  let tags = 0;
  const [run] = block.runs as [Node];
  for (let node = run.parent; node?.parent && node.tag !== "body"; node = node.parent) {
    if (node.chars * 2 < block.chars) continue;
    tags |= BIT_OF_TAG.get(node.tag) ?? 0;
    for (let fresh = node.hints & ~seen; fresh; fresh &= fresh - 1)
      row[first + 31 - Math.clz32(fresh & -fresh)] = share(prose.within(node), total);
    seen |= node.hints;
  }
  for (const bit of BIT_OF_TAG.values()) row.push(Number((tags & bit) !== 0));
}

const phrasesIn = (text: string): number[] =>
  BOILERPLATE_PHRASES.map((phrase) => Number(phrase.test(text.slice(0, 160))));

/** One row of features for each block: its text, its position and its neighbours. */
export function featuresOf(tree: Tree, blocks: Block[], heading: Node | undefined): number[][] {
  const prose = blockSums(tree, blocks, proseIn);
  const counts = blockSums(tree, blocks, () => 1);
  const total = prose.within(tree.root);
  const wider = blocks.map(widerAncestors);
  const main = densest(blocks, wider, tree.root);
  const kinds = blocks.map(({ element }) => `${element.path}${element.classes.names[0] ?? ""}`);
  const proseByKind = new Map<string, number>();
  const copies = new Map<string, number>();
  for (const [at, block] of blocks.entries()) {
    proseByKind.set(kinds[at] as string, (proseByKind.get(kinds[at] as string) ?? 0) + proseIn(block));
    copies.set(block.text, (copies.get(block.text) ?? 0) + 1);
  }
  const seen = new Set<string>();
  let section = phrasesIn("");
  return blocks.map((block, at) => {
    const { element, text, chars, linkChars } = block;
    const [run] = block.runs as [Node];
    const phrases = phrasesIn(text);
    const isHeading = HEADING_TAGS.has(element.tag);
    if (isHeading) section = phrases;
    const common = element.closest((node) => node.contains(main)) ?? tree.root;
    const row = [
      chars,
      share(linkChars, chars),
      block.runs.length,
      Number(SENTENCE_END.test(text.slice(-3))),
      Number(text.endsWith(":")),
      Number(/(\.\.\.|…)\]?$/.test(text.slice(-4))),
      Number(/\d{4}/.test(text.slice(0, 60))),
      Number(isHeading),
      element.classes.names.length,
      copies.get(text) ?? 0,
      Number(seen.has(text)),
      share(proseByKind.get(kinds[at] as string) ?? 0, total),
      share(prose.between(0, run.index), total),
      share(prose.within(main), total),
      Number(main.contains(run)),
      Math.sign(run.index - main.index) + Number(run.index >= main.end),
      main.depth - common.depth,
      element.depth - common.depth,
      share(prose.within(common), prose.within(main)),
      share(common.linkChars, common.chars),
      heading
        ? Math.sign(run.index - heading.index) *
          (1 + counts.between(Math.min(run.index, heading.index), Math.max(run.index, heading.index)))
        : 1000,
      heading ? share(prose.between(heading.index, run.index), total) : -1,
      Number(heading?.contains(run) ?? false),
      heading ? share(prose.within(element.closest((node) => node.contains(heading)) ?? tree.root), total) : -1,
    ];
    seen.add(text);
    for (const tag of OWN_TAGS) row.push(Number(element.tag === tag));
    row.push(...phrases, ...section);
    for (const node of wider[at] as Node[]) {
      row.push(
        share(prose.within(node), total),
        share(node.linkChars, node.chars),
        share(prose.within(node), node.chars),
        counts.within(node),
      );
    }
    for (const step of [-2, -1, 1, 2]) {
      const other = blocks[at + step];
      row.push(
        other?.chars ?? 0,
        other ? share(other.linkChars, other.chars) : 1,
        Number(wider[at + step]?.[0] === wider[at]?.[0]),
      );
    }
    hintScopes(block, prose, total, row);
    return row;
  });
}

/**
 * A tree is a flat list of splits, four numbers each: feature, threshold, next index if at or under the threshold, and
 * next index if over it. A negative index means the leaf `-1 - index`.
 */
type Forest = { splits: number[]; leaves: number[] }[];

function predict(forest: Forest, row: number[]): number {
  let sum = 0;
  for (const { splits, leaves } of forest) {
    let at = 0;
    while (at >= 0) {
      const isUnder = (row[splits[at] as number] as number) <= (splits[at + 1] as number);
      at = splits[at + (isUnder ? 2 : 3)] as number;
    }
    sum += leaves[-1 - at] as number;
  }
  return 1 / (1 + Math.exp(-sum));
}

const SHARE_OF_TOP_SCORE = 0.5;
const MIN_SCORE = 0.1;

const isPromotion = ({ hints, chars }: Node): boolean => (hints & (Hint.promotion | Hint.advert)) !== 0 && chars < 150;

/** WordPress's block themes put the post's text in this, and labels such as "Tags:" in plain paragraphs after it. */
const isPostContent = ({ classes }: Node): boolean => classes.names.includes("wp-block-post-content");

export function mainBlocks(tree: Tree, heading: Node | undefined, excluded: Range[]): Block[] {
  const masked = new Uint8Array(tree.nodes.length);
  for (const { start, end } of excluded) masked.fill(1, start, end);
  const blocks = blocksOf(tree, masked);
  if (blocks.length === 0) return [];
  const scores = featuresOf(tree, blocks, heading).map((row) => predict(model as Forest, row));
  // On a page with short or unusual text no block scores high, so the threshold is relative to the top score.
  const top = scores.reduce((most, score) => Math.max(most, score), 0);
  const hasText = tree.tagged("article").length === 1 || blocks.some(({ chars, linkChars }) => chars - linkChars > 200);
  const threshold = Math.max(hasText ? 0 : MIN_SCORE, SHARE_OF_TOP_SCORE * top);
  const main = blocks.filter(
    (block, at) =>
      (scores[at] as number) >= threshold &&
      !block.element.closest(isPromotion, 2) &&
      !heading?.contains(block.runs[0] as Node),
  );
  const marked = main.filter(({ element }) => element.closest(isPostContent, 6));
  return marked.length > 0 && charsOf(marked) > 4 * (charsOf(main) - charsOf(marked)) ? marked : main;
}
