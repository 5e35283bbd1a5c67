import type { Quote } from "../../schemas/records/posts.ts";
import { CELL_TAGS, LINE_TAGS, SECTION_TAGS } from "../tables/tags.ts";
import { Hint } from "./hints.ts";
import type { Node } from "./tree.ts";

export interface Prose {
  text: string;
  quotes: Quote[];
}

/** Separators between runs of text, weakest first. */
const GAPS = ["", " ", "\n", "\n\n"];
const GAP_OF_TAG = new Map(
  [CELL_TAGS, LINE_TAGS, SECTION_TAGS].flatMap((tags, at) => [...tags].map((tag) => [tag, at + 1])),
);

const isCollapsed = (text: string): boolean =>
  !(
    text.includes("\n") ||
    text.includes("  ") ||
    text.includes("\u00a0") ||
    text.includes("\t") ||
    text.includes("\r")
  );
const collapse = (text: string): string =>
  isCollapsed(text) ? text : text.replace(/[\t-\r\u00a0][\t-\r \u00a0]*| [\t-\r \u00a0]+/g, " ");

export const isBlock = (node: Node): boolean => GAP_OF_TAG.has(node.tag);

const isQuote = (node: Node): boolean =>
  node.tag === "blockquote" || (isBlock(node) && (node.hints & Hint.quote) !== 0);

/** The text of a subtree as a reader sees it, with a blank line between paragraphs. */
export function proseOf(root: Node, skip: (node: Node) => boolean): Prose {
  const quotes: Quote[] = [];
  const open: Node[] = [];
  let text = "";
  let gap = 0;
  let quote: Node | null = null;
  let quoted: Quote | null = null;
  let verbatimUntil = 0;
  for (let at = root.index; at < root.end; at++) {
    const node = root.tree.at(at);
    while (open.length > 0 && (open.at(-1) as Node).end <= at) gap = Math.max(gap, gapOf(open.pop() as Node));
    if (quote && quote.end <= at) quote = quoted = null;
    if (node.spaced) gap = Math.max(gap, 1);
    gap = node.tag === "br" && gap >= 2 ? 3 : Math.max(gap, gapOf(node));
    if (node !== root && skip(node)) at = node.end - 1;
    else if (node.tag) {
      if (node.end > at + 1 && isBlock(node)) open.push(node);
      if (node.tag === "pre") verbatimUntil = Math.max(verbatimUntil, node.end);
      if (!quote && node !== root && isQuote(node)) quote = node;
    } else if (node.chars === 0 && (at >= verbatimUntil || !text)) gap = Math.max(gap, 1);
    else {
      if (text) text += GAPS[gap];
      if (quote && !quoted) {
        quoted = { start: text.length, end: text.length };
        quotes.push(quoted);
      }
      text += at < verbatimUntil ? node.text : collapse(node.text).trim();
      if (quoted) quoted.end = text.length;
      gap =
        at >= verbatimUntil && (node.text.endsWith("\u00a0") || root.tree.nodes[at + 1]?.text[0] === "\u00a0") ? 1 : 0;
    }
  }
  text = text.trimEnd();
  return { text, quotes: quotes.map(({ start, end }) => ({ start, end: Math.min(end, text.length) })) };
}

const gapOf = (node: Node): number => (node.tag ? (GAP_OF_TAG.get(node.tag) ?? 0) : 0);

/** The text of a subtree on one line. */
export function lineOf(root: Node): string {
  let text = "";
  for (let at = root.index + Number(root.tag !== ""); at < root.end; at++) {
    const node = root.tree.at(at);
    if (text === "") text = node.tag ? "" : node.text;
    else if (node.spaced || (node.tag && isBlock(node))) text += node.tag ? " " : ` ${node.text}`;
    else if (!node.tag) text += node.text;
  }
  return oneLine(text);
}

export const oneLine = (text: string): string => collapse(text).trim();
