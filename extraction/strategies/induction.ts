// Induction finds posts on a site with unknown markup. It groups repeated elements, scores each group as post bodies
// (much prose, little template text, a date and an author beside each), and takes the best group that passes
// `whyRejected`.
import { declaresThread } from "../article/read.ts";
import { notFound, type Region, type StrategyResult } from "../draft.ts";
import { Hint } from "../html/hints.ts";
import { innermost, outermost } from "../html/select.ts";
import { addTo, type ClassList, membersOf, type Node, type Tree } from "../html/tree.ts";
import { type Teasers, teaserShare } from "../listing.ts";
import type { ParsedPage } from "../page.ts";
import { HEADING_TAGS } from "../tables/tags.ts";
import { inherited, PrefixSums, showsAuthor, showsDate, templateKey } from "../thread/marks.ts";
import { regionsOf } from "../thread/regions.ts";

const CONTAINERS = new Set("div td li dd p article section blockquote span font tr table pre main".split(" "));

const CLASSES_TRIED = 16;

/** A group needs one member with this much text. */
const SHORTEST_PROSE = 15;

const isContainer = ({ tag }: Node): boolean => CONTAINERS.has(tag) || tag.includes("-");

/**
 * Groups of elements that may come from one line of a template: those with the same class, the same id apart from
 * digits, or the same position in the tree. Each is in document order.
 */
function repeatedGroups(tree: Tree, minChars: number): Node[][] {
  const groups = new Map<string | number, Node[]>();
  const places = new Int32Array(tree.nodes.length);
  const counts = new Int32Array(tree.nodes.length);
  for (const node of tree.nodes) {
    if (!node.tag || !node.parent) continue;
    const { parent, classes } = node;
    const nth = counts[parent.index] as number;
    counts[parent.index] = nth + 1;
    if (!isContainer(node)) continue;
    if (/\d/.test(node.id)) addTo(groups, `#${node.id.replace(/\d+/g, "")}`, node);
    // Plain elements are told apart by which child they are, and by which child their parent is.
    if (classes.names.length === 0) {
      addTo(groups, -1 - node.path, node);
      addTo(groups, node.path + nth * 2 ** 30, node);
      if (node.tag === "td") {
        addTo(groups, `${node.path}/${nth}/${places[parent.index]}`, node);
        addTo(groups, `${node.path}/${nth}/${node.end === parent.end}/${node.attr("colspan")}`, node);
      }
      if (parent.classes.names.length > 0) addTo(groups, `${parent.classes.names[0]}>${node.tag}`, node);
    }
    places[node.index] = nth;
  }
  const all = [...groups.values()];
  const byClass = new Map<string, ClassList[]>();
  for (const list of tree.classLists) for (const name of list.names.slice(0, CLASSES_TRIED)) addTo(byClass, name, list);
  for (const lists of byClass.values()) {
    if (!lists.some(({ nodes }) => nodes.some((node) => node.chars - node.linkChars >= SHORTEST_PROSE))) continue;
    const nodes = membersOf(lists).filter(isContainer);
    if (!isWorthTrying(nodes, minChars)) continue;
    const byPath = new Map<number, Node[]>();
    for (const node of nodes) addTo(byPath, node.path, node);
    all.push(nodes);
    if (byPath.size > 1) for (const part of byPath.values()) all.push(part);
  }
  const distinct = new Map<string, Node[]>();
  for (const nodes of all) {
    if (isWorthTrying(nodes, minChars))
      distinct.set(`${nodes.length}/${nodes.reduce((sum, { index }) => sum + index * index, 0)}`, nodes);
  }
  return [...distinct.values()];
}

function isWorthTrying(nodes: Node[], minChars: number): boolean {
  return nodes.length >= 2 && nodes.reduce((sum, node) => sum + node.chars - node.linkChars, 0) >= minChars;
}

/** Counts over the page's nodes, computed once so that many groups can be scored quickly. */
interface PageStats {
  dates: PrefixSums;
  authors: PrefixSums;
  /** Characters of text that is not the template's. */
  prose: PrefixSums;
  /** Runs of template text: labels, buttons, names, dates and signatures. */
  template: PrefixSums;
  /** Headings that are more than a name or a date. */
  headlines: PrefixSums;
  /** Flags the nodes in menus, sidebars, signatures and quotations. */
  peripheral: Uint8Array;
}

const CONTROL = Hint.control | Hint.share | Hint.edited;
const PERIPHERAL = Hint.aside | Hint.signature | Hint.related | Hint.footer | Hint.quote;

const isControlOrSignature = ({ tag, hints, chars }: Node): boolean =>
  tag === "button" || (hints & Hint.signature) !== 0 || ((hints & CONTROL) !== 0 && chars < 200);
const isPeripheral = ({ tag, hints }: Node): boolean => tag === "nav" || tag === "aside" || (hints & PERIPHERAL) !== 0;
const isQuoted = ({ tag, hints }: Node): boolean =>
  (hints & Hint.quote) !== 0 || tag === "pre" || (tag === "blockquote" && !(hints & Hint.body));

function pageStatsOf(page: ParsedPage): PageStats {
  const { nodes, root } = page.tree;
  const isSmall = (node: Node): boolean => node.chars * 3 < root.chars;
  const quoted = inherited(nodes, isQuoted);
  const dates = new PrefixSums(nodes, (node) => Number(!quoted[node.index] && showsDate(page, node)));
  const authors = new PrefixSums(nodes, (node) => Number(!quoted[node.index] && showsAuthor(node)));
  const inTemplate = inherited(
    nodes,
    (node) => authors.between(node.index, node.index + 1) > 0 || (isSmall(node) && isControlOrSignature(node)),
  );
  const runs = nodes.filter((node) => !node.tag && node.chars > 0 && !quoted[node.index]);
  const keys = runs.map(templateKey);
  const repeats = new Map<number, number>();
  for (const key of keys) repeats.set(key, (repeats.get(key) ?? 0) + 1);
  const isTemplate = new Uint8Array(nodes.length);
  runs.forEach((run, at) => {
    const isRepeated = run.chars > 1 && (repeats.get(keys[at] as number) ?? 0) > 1;
    isTemplate[run.index] = Number(isRepeated || inTemplate[run.index] === 1 || dates.within(run) > 0);
  });
  const template = new PrefixSums(nodes, ({ index }) => isTemplate[index] as number);
  return {
    dates,
    authors,
    template,
    prose: new PrefixSums(nodes, (node) =>
      node.tag || isTemplate[node.index] ? 0 : node.chars - 0.7 * node.linkChars,
    ),
    headlines: new PrefixSums(nodes, (node) =>
      Number(node.tag.length === 2 && HEADING_TAGS.has(node.tag) && node.chars > 0 && template.within(node) === 0),
    ),
    peripheral: inherited(nodes, (node) => isPeripheral(node) && isSmall(node)),
  };
}

/** A post's weight if it has neither, one or both of a date and an author outside its body. */
const WEIGHT_BY_MARKS = [0, 0.45, 1];
/** Its least weight if it has both, counting those inside the body. */
const WEIGHT_IF_INSIDE = 0.4;
/** Under 1, so that many short posts outweigh one long block. */
const LENGTH_POWER = 0.55;
const MIN_SCORE = 3;
/** In nodes. A date further from a body than this is about something else. */
const FURTHEST_MARK = 300;
const MARKS_COMPARED = 4;

type Context = PageStats & { teasers: Teasers; heading: Node | undefined; isDeclared: boolean };

interface ScoredGroup {
  regions: Region[];
  score: number;
}

interface CheckedGroup extends ScoredGroup {
  rejection: string | null;
}

/** The largest number of regions with a mark in the same tag, at the same depth and on the same side of the body. */
function countAligned(regions: Region[], marks: PrefixSums): number {
  const counts = new Map<string, number>();
  let most = 0;
  for (const { body, start, end } of regions) {
    const positions = new Set<string>();
    const last = Math.min(end, body.end + FURTHEST_MARK);
    let at = marks.firstFrom(Math.max(start, body.index - FURTHEST_MARK));
    for (let seen = 0; at < last && seen < MARKS_COMPARED; seen++, at = marks.firstFrom(at + 1)) {
      const mark = body.tree.at(at);
      const { tag, depth } = mark.tag ? mark : (mark.parent as Node);
      positions.add(`${tag}/${depth - body.depth}/${at < body.index}`);
    }
    for (const position of positions) {
      counts.set(position, (counts.get(position) ?? 0) + 1);
      most = Math.max(most, counts.get(position) ?? 0);
    }
  }
  return most;
}

/** Ends in an ellipsis, like an excerpt of another page. */
function isTruncated(body: Node): boolean {
  const last = body.tree.nodes.slice(Math.max(body.index, body.end - 6), body.end).filter(({ tag }) => !tag);
  return last.slice(-2).some(({ text }) => /(\.\.\.|…)\]?$/.test(text.slice(-4)));
}

function whyRejected(regions: Region[], isDated: boolean, isAttributed: boolean, context: Context): string | null {
  const { prose, headlines, heading, teasers, isDeclared } = context;
  const share = (test: (region: Region) => boolean): number => regions.filter(test).length / regions.length;
  const isNamed =
    isDeclared ||
    share(({ body }) => !!body.closest(({ hints }) => (hints & (Hint.post | Hint.comment)) !== 0, 3)) > 0.7;
  const signs = Number(isDated) + Number(isAttributed) + Number(isNamed);
  // Dates alone suffice for four or more regions, since an article has no such series.
  if (signs < 2 && !(isDated && regions.length >= 4)) return "have no date and author in a regular place";
  if (share(({ body }) => prose.within(body) >= SHORTEST_PROSE) < 1 / 3) return "hold hardly any prose";
  if (teaserShare(teasers, regions) > 0.5) return "each open with a link to another page";
  if (regions.length >= 3 && share(({ body }) => isTruncated(body)) >= 0.7) return "are excerpts";
  if (heading && share(({ body }) => body.contains(heading)) > 1 / 3) return "hold the page's title";
  // Products, events and the sections of an article each have a heading of their own, and replies seldom do.
  const isHeadlined =
    share(({ start, body }) => headlines.between(start, Math.min(body.end, body.index + 6)) > 0) > 0.7;
  return isHeadlined && signs < 3 ? "each have a headline" : null;
}

/** Scores a group of elements as post bodies. */
function scored(bodies: Node[], context: Context): ScoredGroup {
  const { dates, authors, prose, template, peripheral } = context;
  const hasDate = ({ start, end }: Region): boolean => dates.between(start, end) > 0;
  const hasAuthorAndDate = (region: Region): boolean =>
    hasDate(region) && authors.between(region.start, region.end) > 0;
  const weight = (region: Region): number =>
    Math.max(
      WEIGHT_BY_MARKS[Number(dates.around(region) > 0) + Number(authors.around(region) > 0)] ?? 0,
      hasAuthorAndDate(region) ? WEIGHT_IF_INSIDE : 0,
    );
  const all = regionsOf(bodies, hasAuthorAndDate);
  const withDate = all.filter(hasDate);
  // A class such as `content` is used all over a page. If most bodies are dated, keep only the tag paths of those.
  const paths = new Set((withDate.length * 2 > all.length ? withDate : all).map(({ body }) => body.path));
  const regions = all.filter((region) => weight(region) > 0 && paths.has(region.body.path));
  if (regions.length < 2 || regions.length * 2 < all.length) return { regions, score: 0 };
  let score = 0;
  for (const region of regions) {
    const { body } = region;
    const purity = 1 / (1 + 0.15 * Math.min(template.within(body), 10));
    const prior = (body.hints & Hint.body ? 1.15 : 1) * (peripheral[body.index] ? 0.2 : 1);
    const share = (prose.within(body) + 20) / (prose.between(region.start, region.end) + 20);
    score += prose.within(body) ** LENGTH_POWER * weight(region) * purity * prior * Math.min(1, share * 2.5);
  }
  return { regions, score: (score * regions.length) / all.length };
}

/** Lowers the score if dates or authors are not in a regular place, and looks for a reason to reject the group. */
function checkGroup({ regions, score }: ScoredGroup, context: Context): CheckedGroup {
  const { dates, authors } = context;
  const isRegular = (marks: PrefixSums): boolean => countAligned(regions, marks) >= Math.max(2, regions.length / 2);
  const [isDated, isAttributed] = [isRegular(dates), isRegular(authors)];
  const regularity = (isDated ? 1 : 0.5) * (isAttributed ? 1 : 0.7);
  return { regions, score: score * regularity, rejection: whyRejected(regions, isDated, isAttributed, context) };
}

function nameOf({ regions }: CheckedGroup): string {
  const [{ body }] = regions as [Region];
  return `${regions.length} × ${[body.tag, ...body.classes.names.slice(0, 3)].join(".")}`;
}

export function byInduction(page: ParsedPage, teasers: Teasers, heading: Node | undefined): StrategyResult<Region[]> {
  const { root } = page.tree;
  const groups = repeatedGroups(page.tree, Math.min(400, (root.chars - root.linkChars) / 50));
  if (groups.length === 0) return notFound("no element that holds text repeats");
  const context = { ...pageStatsOf(page), teasers, heading, isDeclared: declaresThread(page) };
  const ranked = groups
    .flatMap((nodes) => {
      const outer = outermost(nodes);
      return outer.length === nodes.length ? [nodes] : [outer, innermost(nodes)];
    })
    .map((bodies) => scored(bodies, context))
    .sort((a, b) => b.score - a.score);
  let winner: CheckedGroup | undefined;
  let bestRejected: CheckedGroup | undefined;
  for (const group of ranked) {
    // `checkGroup` never raises a score, so no later group can win.
    const threshold = winner?.score ?? MIN_SCORE;
    if (group.score <= threshold) break;
    const checked = checkGroup(group, context);
    bestRejected ??= checked.rejection ? checked : undefined;
    if (!checked.rejection && checked.score > threshold) winner = checked;
  }
  if (winner) return { found: winner.regions, note: nameOf(winner) };
  if (bestRejected) return notFound(`the likeliest, ${nameOf(bestRejected)}, ${bestRejected.rejection}`);
  return notFound(`none of ${groups.length} repeated structures is prose with a date or an author beside it`);
}
