// Recognises listings, such as a board's list of threads. It finds teasers, repeated rows or cards whose title links to
// another page of the site, and compares the amount of text inside and outside them.
import { pathOf, siteOf } from "../schemas/url.ts";
import { type Block, charsOf } from "./article/blocks.ts";
import type { Region } from "./draft.ts";
import { isBesideAvatar, isProfileLink } from "./fields/author.ts";
import { Hint } from "./html/hints.ts";
import { outermost } from "./html/select.ts";
import { lineOf } from "./html/text.ts";
import { addTo, type Node } from "./html/tree.ts";
import type { ParsedPage } from "./page.ts";
import { HEADING_TAGS } from "./tables/tags.ts";
import { FRONT_PAGE, LISTING_URL, THREAD_URL, UNFOLLOWED } from "./tables/urls.ts";
import { inherited, showsDate } from "./thread/marks.ts";
import { wrappersOf } from "./thread/regions.ts";

export interface Teasers {
  /** The title links, in document order. */
  links: Node[];
  /** The whole row or card of each. */
  records: Node[];
}

/** The most characters that a listing may have outside its teasers. */
const LONGEST_INTRODUCTION = { anyUrl: 600, listingUrl: 2500 };

const BOILERPLATE_TAGS = ["nav", "aside", "footer"];
const BOILERPLATE = Hint.navigation | Hint.aside | Hint.footer;

const isTitle = (node: Node): boolean => HEADING_TAGS.has(node.tag) || (node.hints & Hint.title) !== 0;

/** Whether the link is the title of its record: a heading, or the record's first words. */
function isTitleLink(link: Node, record: Node): boolean {
  // A shorter link may be an author's name, unless its URL is a thread's or a listing's.
  const href = link.attr("href") ?? "";
  const isMoreThanName = link.chars >= 15 || THREAD_URL.test(href) || LISTING_URL.test(href);
  if (link.closest((node) => isTitle(node) && node.chars < 2 * link.chars, 3) || link.find(isTitle)) {
    return (
      isMoreThanName || !link.closest(({ hints }) => (hints & (Hint.author | Hint.person | Hint.comment)) !== 0, 3)
    );
  }
  const first = record.find((node) => !node.tag && node.chars >= Math.min(link.chars, 9));
  return record.tag !== "p" && first !== undefined && link.contains(first) && isMoreThanName;
}

/** Which of the first few columns of a table a link is in. */
function cellOf(link: Node): number {
  const cell = link.closest(({ tag }) => tag === "td", 4);
  let column = 0;
  if (cell?.parent)
    for (let at = cell.parent.index + 1; at < cell.index && column < 8; at = cell.tree.at(at).end) column++;
  return column;
}

export function teasersOf(page: ParsedPage): Teasers {
  const columns = new Map<string, Node[]>();
  for (const link of page.tree.tagged("a")) {
    if (link.chars >= 3 && !(link.hints & Hint.author) && (link.chars > 30 || !isProfileLink(link)))
      addTo(columns, `${link.path}${link.classes.names[0] ?? ""}/${cellOf(link)}`, link);
  }
  const site = siteOf(page.url);
  const leadsElsewhere = (link: Node): boolean => {
    const href = link.attr("href") ?? "#";
    if (href.includes("#") || UNFOLLOWED.jump.test(href)) return false;
    if (isProfileLink(link) || (link.chars < 15 && isBesideAvatar(link))) return false;
    const url = page.resolve(href);
    return url !== null && url !== page.url && siteOf(url) === site;
  };
  const found: [link: Node, record: Node][] = [];
  for (const links of columns.values()) {
    if (links.length < 2) continue;
    const records = wrappersOf(links);
    const pairs = links
      .map((link, at): [Node, Node] => [link, records[at] as Node])
      .filter(([link, record]) => isTitleLink(link, record) && leadsElsewhere(link));
    // The subject line of a thread's posts is a link too, but always the same words.
    const titles = new Set(pairs.map(([link]) => lineOf(link).replace(/^\w{2,3}: /, "")));
    const isDate = (link: Node): boolean => link.chars < 40 && link.find((node) => showsDate(page, node)) !== undefined;
    if (titles.size >= 2 && titles.size >= 0.7 * links.length && !pairs.slice(0, 3).every(([link]) => isDate(link))) {
      for (const pair of pairs) found.push(pair);
    }
  }
  found.sort(([a], [b]) => a.index - b.index);
  return { links: found.map(([link]) => link), records: found.map(([, record]) => record) };
}

/** The share of some regions, in document order, that open with the title of another page. */
export function teaserShare({ links }: Teasers, regions: Region[]): number {
  let next = 0;
  let count = 0;
  for (const { start, body } of regions) {
    next = firstFrom(links, start, next);
    if ((links[next]?.index ?? body.end) < body.end) count++;
  }
  return count / regions.length;
}

function firstFrom(nodes: Node[], index: number, low: number): number {
  let [from, to] = [low, nodes.length];
  while (from < to) {
    const middle = (from + to) >> 1;
    if ((nodes[middle] as Node).index < index) from = middle + 1;
    else to = middle;
  }
  return from;
}

/** A menu, sidebar or footer. An element with half of the page's text is none, whatever its class says. */
export function isBoilerplate({ tag, hints, chars, tree }: Node): boolean {
  return (BOILERPLATE_TAGS.includes(tag) || (hints & BOILERPLATE) !== 0) && chars * 2 < tree.root.chars;
}

export function hasListingUrl({ url }: ParsedPage): boolean {
  const path = pathOf(url);
  return !THREAD_URL.test(path) && (FRONT_PAGE.test(path) || LISTING_URL.test(path));
}

/** If a page is mostly a list of other pages, where its rows begin and what main text lies outside it. */
export function listingOf(
  page: ParsedPage,
  { records }: Teasers,
  main: Block[],
): { starts: number[]; own: Block[] } | null {
  const { nodes } = page.tree;
  const boilerplate = inherited(nodes, isBoilerplate);
  const isListingUrl = hasListingUrl(page);
  const sizes = records.map(({ chars }) => chars).sort((a, b) => a - b);
  // The last link of a column has no neighbour to bound its record, which may then include the page's main text.
  const largest = Math.max(600, (isListingUrl ? 50 : 5) * (sizes[(sizes.length - 1) >> 1] ?? 0));
  const central = records.filter(({ index, chars }) => !boilerplate[index] && chars <= largest);
  const inTeaser = new Uint8Array(nodes.length);
  for (const { index, end } of outermost(central.toSorted((a, b) => a.index - b.index))) inTeaser.fill(1, index, end);
  // A row may have its details in the row below.
  const tables = new Set(central.filter(({ tag }) => tag === "tr").map(({ parent }) => parent));
  const isDetail = ({ element, chars }: Block): boolean =>
    chars < 150 && !!element.closest((node) => tables.has(node), 2);
  const own = main.filter((block) => !inTeaser[block.runs[0]?.index ?? 0] && !isDetail(block));
  const listed = nodes.reduce((sum, { tag, index, chars }) => sum + (!tag && inTeaser[index] ? chars : 0), 0);
  const isList =
    central.length >= 2 &&
    charsOf(own) < LONGEST_INTRODUCTION[isListingUrl ? "listingUrl" : "anyUrl"] &&
    charsOf(own) * (isListingUrl ? 1 : 2) < listed;
  return isList ? { starts: central.map(({ index }) => index), own } : null;
}
