import type { Region } from "../draft.ts";
import { isBesideAvatar, isProfileLink, LONGEST_NAME } from "../fields/author.ts";
import { textBefore } from "../fields/columns.ts";
import { LONGEST_DATE_LINE } from "../fields/date.ts";
import { Hint } from "../html/hints.ts";
import { oneLine } from "../html/text.ts";
import type { Node } from "../html/tree.ts";
import type { ParsedPage } from "../page.ts";
import { BYLINE_PREFIX, BYLINE_SUFFIX } from "../tables/bylines.ts";
import { JOINED_LABEL } from "../tables/date-words.ts";
import { findDate } from "../text/dates.ts";
import { findAround } from "./regions.ts";

/** Whether a node is a date mark: it shows when something was written. */
export function showsDate(page: ParsedPage, node: Node): boolean {
  if (node.tag)
    return (
      node.tag === "time" || (node.chars < 30 && (node.hints & Hint.date) !== 0 && node.attr("title") !== undefined)
    );
  if (node.chars < 4 || node.chars > LONGEST_DATE_LINE) return false;
  const line = oneLine(node.text);
  const date = findDate(line, page.dates);
  if (date === null || JOINED_LABEL.test(date.start > 3 ? line.slice(0, date.start) : textBefore(node))) return false;
  return date.iso.includes("T") || line.length - (date.end - date.start) < 30;
}

/** Whether a node is an author mark: it names a person. */
export function showsAuthor(node: Node): boolean {
  if (node.chars === 0 || node.chars > LONGEST_NAME) return false;
  if (!node.tag) return BYLINE_SUFFIX.test(node.text) || BYLINE_PREFIX.test(node.text);
  return (node.hints & (Hint.author | Hint.person)) !== 0 || isProfileLink(node) || isBesideAvatar(node);
}

/** Looks outside the body only. It scans the region, so use `PrefixSums` to test many. */
export function hasAuthorAndDate(page: ParsedPage, region: Region): boolean {
  return !!findAround(region, showsAuthor) && !!findAround(region, (node) => showsDate(page, node));
}

/** A hash of a run's tag path and text without digits, so it is equal for runs from one line of a template. */
export function templateKey({ text, parent }: Node): number {
  let key = parent?.path ?? 0;
  // Two posts may differ only in a number or late in a sentence, so sentences are hashed further, with digits.
  const isSentence = text.length >= 40 && parent?.tag === "p" && ((parent.parent?.hints ?? 0) & Hint.body) !== 0;
  const isExact = isSentence && /[.!?]\s*$/.test(text.slice(-4));
  for (let at = 0; at < text.length && at < (isExact ? 200 : 60); at++) {
    const code = text.charCodeAt(at);
    if (code > 57 || (code > 32 && (isExact || code < 48))) key = (Math.imul(key, 131) + code) & 0x3fffffff;
  }
  return key;
}

/** Running totals over the nodes of a page, so that the sum over any subtree or region is a subtraction. */
export class PrefixSums {
  private readonly totals: Float64Array;

  constructor(nodes: Node[], valueFor: (node: Node) => number) {
    this.totals = new Float64Array(nodes.length + 1);
    for (const node of nodes) this.totals[node.index + 1] = (this.totals[node.index] as number) + valueFor(node);
  }

  between(start: number, end: number): number {
    return (this.totals[end] as number) - (this.totals[start] as number);
  }

  within(node: Node): number {
    return this.between(node.index, node.end);
  }

  /** The index of the first node from `start` on with a positive value. */
  firstFrom(start: number): number {
    let [from, to] = [start, this.totals.length - 1];
    while (from < to) {
      const middle = (from + to) >> 1;
      if (this.between(start, middle + 1) > 0) to = middle;
      else from = middle + 1;
    }
    return from;
  }

  around({ body, start, end }: Region): number {
    return this.between(start, end) - this.within(body);
  }
}

/** For each node, whether it or an ancestor passes a test. */
export function inherited(nodes: Node[], test: (node: Node) => boolean): Uint8Array {
  const flags = new Uint8Array(nodes.length);
  for (let at = 1; at < nodes.length; at++) {
    const node = nodes[at] as Node;
    if (!node.tag || !test(node)) continue;
    flags.fill(1, at, node.end);
    at = node.end - 1;
  }
  return flags;
}
