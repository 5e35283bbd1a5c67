// Finds each post's author. Short runs of text around the body are scored by their markup (profile link, class hint,
// avatar, "by"), then compared across posts by `chooseInColumns`.
import type { Draft, Region } from "../draft.ts";
import { Hint } from "../html/hints.ts";
import { lineOf, oneLine } from "../html/text.ts";
import type { Node } from "../html/tree.ts";
import type { ParsedPage } from "../page.ts";
import { BYLINE_PREFIX, BYLINE_SUFFIX, NOT_A_NAME } from "../tables/bylines.ts";
import { PROFILE_URL } from "../tables/urls.ts";
import { findDate } from "../text/dates.ts";
import { type Candidate, chooseInColumns, textBefore } from "./columns.ts";

export const LONGEST_NAME = 50;
const EMPHASIS = new Set(["b", "strong", "cite", "h2", "h3", "h4", "h5", "h6"]);
const AWAY_FROM_AUTHOR = Hint.signature | Hint.edited | Hint.quote | Hint.control | Hint.share;

export type Author = Pick<Draft, "author" | "authorUrl">;

const isLink = (node: Node): boolean => node.tag === "a";

export const isProfileLink = (node: Node): boolean => isLink(node) && PROFILE_URL.test(node.attr("href") ?? "");

/** Sites show initials in place of a missing avatar. */
const INITIALS = /^[A-Z]{1,2}$/;

const isAvatar = ({ tag, text }: Node): boolean => tag === "img" || INITIALS.test(text);

/** A short link with the same target as a nearby image. This finds a name beside its avatar in any language. */
export function isBesideAvatar(link: Node): boolean {
  if (!isLink(link) || link.chars > 24) return false;
  const { nodes } = link.tree;
  for (let at = Math.max(0, link.index - 12); at < link.end + 12 && at < nodes.length; at++) {
    const other = nodes[at] as Node;
    if (other.tag !== "a" || other === link || other.chars > 2 || other.end === at + 1) continue;
    const href = other.attr("href");
    if (href && !href.includes("#") && href === link.attr("href") && other.find(isAvatar)) return true;
  }
  return false;
}

export const bareName = (text: string): string => oneLine(text).replace(BYLINE_PREFIX, "").replace(BYLINE_SUFFIX, "");

const PREFIX_ALONE = new RegExp(`${BYLINE_PREFIX.source}$`, "i");

function isFollowedBySuffix(run: Node): boolean {
  const next = run.tree.nodes.slice(run.index + 1, run.index + 3).find(({ tag }) => !tag);
  return next !== undefined && next.chars < 12 && BYLINE_SUFFIX.test(next.text);
}

function nameScore(run: Node, region: Region): number {
  let score = 0;
  let named = 0;
  let emphasis = 0;
  for (let node = run.parent; node && node.index >= region.start && run.depth - node.depth <= 6; node = node.parent) {
    if (node.contains(region.body)) break;
    const up = run.depth - node.depth;
    if (node.hints & Hint.author) named = Math.max(named, 3.3 - 0.3 * up);
    else if (node.hints & Hint.person) named = Math.max(named, 1.7 - 0.2 * up);
    if (node.hints & AWAY_FROM_AUTHOR || node.tag === "blockquote") score -= 2;
    if (up <= 2 && node.hints & Hint.rank && !(node.hints & Hint.author && isLink(node))) score -= 1.5;
    if (isLink(node)) score += isProfileLink(node) ? 3 : isBesideAvatar(node) ? 2.5 : 0.5;
    if (up <= 3 && EMPHASIS.has(node.tag)) emphasis = 0.8;
  }
  if (INITIALS.test(run.text)) score -= 3.5;
  const before = textBefore(run);
  const isLabelled =
    BYLINE_PREFIX.test(run.text) ||
    BYLINE_SUFFIX.test(run.text) ||
    PREFIX_ALONE.test(before) ||
    isFollowedBySuffix(run);
  if (/(edit|modifi|bearbeit|reply|antwort|last|letzte).*\b(by|to|von|par|por|auf)$/i.test(before)) score -= 4;
  return score + named + emphasis + (isLabelled ? 1.2 : 0);
}

function candidates(page: ParsedPage, region: Region): Candidate<string>[] {
  const found: Candidate<string>[] = [];
  const { body } = region;
  for (let at = region.start; at < region.end; at++) {
    const run = page.tree.at(at);
    if (run.tag || run.chars === 0) continue;
    const inBody = body.contains(run);
    // Within the body, only the first text can be the author's name.
    const name = run.chars > LONGEST_NAME ? null : bareName(run.text);
    if (name !== null && NOT_A_NAME.test(name)) continue;
    if (inBody) at = body.end - 1;
    if (name === null) continue;
    const score =
      nameScore(run, region) - (inBody ? 1.5 : 0) - (at >= body.end ? 0.7 : 0) - Math.min(found.length * 0.25, 1);
    if (score < -1 || name.split(" ").length > 6 || (/\d/.test(name) && findDate(name, page.dates))) continue;
    found.push({ node: run, value: name, score: score + (found.length === 0 && !inBody ? 0.6 : 0) });
  }
  return found;
}

/** Text that is the same on every post is a label, not a name. */
function varietyBonus(column: Candidate<string>[]): number {
  const isLabel = column.every(({ node, value }) => value === column[0]?.value && !node.closest(isProfileLink, 3));
  return column.length >= 3 && isLabel ? -1.5 : column.length >= 2 && !isLabel ? 0.3 : 0;
}

/** The element that holds the whole of a name, which styling may have cut into several runs. */
function nameAround(run: Node): Node {
  const link = run.closest(isLink, 4);
  return link && link.chars <= run.chars + 2 ? link : run;
}

export function authorNodes(page: ParsedPage, regions: Region[]): (Node | undefined)[] {
  if (regions.every(({ author }) => author)) return regions.map(({ author }) => author);
  const all = regions.map((region) => candidates(page, region));
  const chosen = chooseInColumns(all, varietyBonus, 1.2);
  return regions.map(({ author }, at) => author ?? (chosen[at] && nameAround(chosen[at].node)));
}

export function authorIn(page: ParsedPage, node: Node | undefined): Author {
  if (!node) return { author: null, authorUrl: null };
  const link = node.closest(isLink, 4) ?? node.find(isLink);
  const href = link?.attr("href");
  return { author: bareName(lineOf(node)) || null, authorUrl: href?.startsWith("#") ? null : page.resolve(href) };
}
