import { type Attempt, nothing, type Region } from "../draft.ts";
import { best } from "../fields/columns.ts";
import { Hint } from "../html/hints.ts";
import { innermost, outermost } from "../html/select.ts";
import type { Node } from "../html/tree.ts";
import { type Teasers, teaserShare } from "../listing.ts";
import type { ParsedPage } from "../page.ts";
import { HEADING_TAGS } from "../tables/tags.ts";
import { repeatedGroups } from "../thread/groups.ts";
import { inherited, showsAuthor, showsDate, Tally, templateKey } from "../thread/marks.ts";
import { regionsOf } from "../thread/regions.ts";

/** What a post is worth by how many of a date and an author stand beside it. */
const WORTH_BY_EVIDENCE = [0, 0.45, 1];
/** Under 1, so that many short posts outweigh one long block. */
const LENGTH_POWER = 0.55;

/** In nodes. A date further from a body than this is about something else. */
const FURTHEST_MARK = 300;

interface Tallies {
  dates: Tally;
  authors: Tally;
  /** Characters that somebody wrote. */
  prose: Tally;
  /** Runs that the template wrote: labels, buttons, names, dates and signatures. */
  furniture: Tally;
  /** Headings that are more than a name or a date. */
  headlines: Tally;
  sidelined: Uint8Array;
}

function talliesOf(page: ParsedPage): Tallies {
  const { nodes, root } = page.tree;
  const quoted = inherited(
    nodes,
    (node) =>
      (node.hints & Hint.quote) !== 0 || node.tag === "pre" || (node.tag === "blockquote" && !(node.hints & Hint.body)),
  );
  const named = inherited(nodes, showsAuthor);
  const chrome = inherited(nodes, (node) =>
    node.hints & Hint.signature ||
    (node.hints & (Hint.control | Hint.share | Hint.edited) && node.chars < 200) ||
    node.tag === "button"
      ? node.chars * 4 < root.chars
      : false,
  );
  const dates = new Tally(nodes, (node) => Number(!quoted[node.index] && showsDate(page, node)));
  const repeats = new Map<string, number>();
  const keys = nodes.map((node) => (node.tag || node.chars === 0 || quoted[node.index] ? "" : templateKey(node)));
  for (const key of keys) if (key) repeats.set(key, (repeats.get(key) ?? 0) + 1);
  const isFurniture = (run: Node): boolean =>
    keys[run.index] !== "" &&
    (!!named[run.index] ||
      !!chrome[run.index] ||
      dates.within(run) > 0 ||
      (run.chars > 1 && (repeats.get(keys[run.index] as string) ?? 0) > 1));
  const furniture = new Tally(nodes, (node) => Number(isFurniture(node)));
  return {
    dates,
    furniture,
    headlines: new Tally(nodes, (node) =>
      Number(HEADING_TAGS.has(node.tag) && node.chars > 0 && furniture.within(node) === 0),
    ),
    authors: new Tally(nodes, (node) => Number(!quoted[node.index] && showsAuthor(node))),
    prose: new Tally(nodes, (node) => (node.tag || furniture.within(node) ? 0 : node.chars - 0.7 * node.linkChars)),
    sidelined: inherited(
      nodes,
      (node) =>
        (node.tag === "nav" ||
          node.tag === "aside" ||
          (node.hints & (Hint.aside | Hint.signature | Hint.related | Hint.footer | Hint.quote)) !== 0) &&
        node.chars * 3 < root.chars,
    ),
  };
}

interface Scored {
  regions: Region[];
  score: number;
}

/** How many regions have their first mark in the same kind of element, and on the same side of the body. */
function alike(regions: Region[], marks: Tally): number {
  const counts = new Map<string, number>();
  let most = 0;
  for (const { body, start, end } of regions) {
    const mark = body.tree.nodes[marks.firstFrom(start)];
    if (!mark || mark.index >= end || body.index - mark.index > FURTHEST_MARK || mark.index - body.end > FURTHEST_MARK)
      continue;
    const { tag, depth } = mark.tag ? mark : (mark.parent as Node);
    const stamp = `${tag}/${depth - body.depth}/${mark.index < body.index}`;
    counts.set(stamp, (counts.get(stamp) ?? 0) + 1);
    most = Math.max(most, counts.get(stamp) ?? 0);
  }
  return most;
}

/** An excerpt of a text that is on another page. */
function isCutShort(body: Node): boolean {
  const last = body.tree.nodes.slice(Math.max(body.index, body.end - 6), body.end).filter(({ tag }) => !tag);
  return last.slice(-2).some(({ text }) => /(\.\.\.|…)\]?$/.test(text.slice(-4)));
}

/** Products, events and the sections of an article each have a heading of their own, and replies seldom do. */
function areHeadlined(regions: Region[], headlines: Tally): boolean {
  return (
    regions.filter(({ start, body }) => headlines.between(start, Math.min(body.end, body.index + 6)) > 0).length >
    0.7 * regions.length
  );
}

/** How well a group of elements would do as the bodies of posts: all the prose, none of the furniture, each signed. */
function scoreGroup(
  bodies: Node[],
  { dates, authors, prose, furniture, sidelined, headlines }: Tallies,
  teasers: Teasers,
  heading: Node | undefined,
): Scored {
  const evidence = (region: Region): number => Number(dates.around(region) > 0) + Number(authors.around(region) > 0);
  const isSigned = ({ start, end }: Region): boolean =>
    dates.between(start, end) > 0 && authors.between(start, end) > 0;
  const worth = (region: Region): number =>
    Math.max(WORTH_BY_EVIDENCE[evidence(region)] ?? 0, isSigned(region) ? 0.5 : 0);
  const all = regionsOf(bodies, isSigned);
  const isDated = ({ start, end }: Region): boolean => dates.between(start, end) > 0;
  const withDate = all.filter(isDated);
  const datedPaths = new Set(withDate.length * 2 > all.length ? withDate.map(({ body }) => body.path) : []);
  // A class such as `content` is used all over a page. Where posts have dates, what lies elsewhere without one is none.
  const regions = all.filter(
    (region) => worth(region) > 0 && (datedPaths.size === 0 || datedPaths.has(region.body.path)),
  );
  if (regions.length < 2 || regions.length * 2 < all.length) return { regions, score: 0 };
  const [dated, attributed] = [alike(regions, dates), alike(regions, authors)];
  const isMost = (count: number): boolean => count >= 2 && count * 2 >= regions.length;
  const isNamedAsPost = regions.every(({ body }) =>
    body.closest(({ hints }) => (hints & (Hint.post | Hint.comment)) !== 0, 2),
  );
  const signs = Number(isMost(dated)) + Number(isMost(attributed)) + Number(isNamedAsPost);
  const isTerse = regions.filter(({ body }) => prose.within(body) >= 15).length * 3 < regions.length;
  // Dates alone will do for a long row of them, since an article has no such row.
  if (isTerse || (signs < 2 && !(isMost(dated) && dated >= 4))) return { regions, score: 0 };
  if (
    regions.filter(({ body }) => isCutShort(body)).length >= Math.max(3, 0.6 * regions.length) ||
    (signs < 3 && areHeadlined(regions, headlines))
  )
    return { regions, score: 0 };
  if (regions.filter(({ body }) => heading && body.contains(heading)).length * 3 > regions.length)
    return { regions, score: 0 };
  let score = 0;
  for (const region of regions) {
    const { body } = region;
    const purity = 1 / (1 + 0.15 * Math.min(furniture.within(body), 6));
    const prior = (body.hints & Hint.body ? 1.15 : 1) * (sidelined[body.index] ? 0.2 : 1);
    const share = (prose.within(body) + 20) / (prose.between(region.start, region.end) + 20);
    score += prose.within(body) ** LENGTH_POWER * worth(region) * purity * prior * Math.min(1, share * 2.5);
  }
  const regularity = (regions.length / all.length) * (isMost(dated) ? 1 : 0.5) * (isMost(attributed) ? 1 : 0.7);
  return { regions, score: teaserShare(teasers, regions) > 0.5 ? 0 : score * regularity };
}

/** Finds posts on an unknown site: the repeated element that holds prose and has a date and an author beside it. */
export function byInduction(page: ParsedPage, teasers: Teasers, heading: Node | undefined): Attempt<Region[]> {
  const { root } = page.tree;
  const groups = repeatedGroups(page.tree, Math.min(400, (root.chars - root.linkChars) / 50));
  if (groups.length === 0) return nothing("no element that holds text repeats");
  const tallies = talliesOf(page);
  const variants = groups.flatMap((nodes) => {
    const outer = outermost(nodes);
    return outer.length === nodes.length ? [nodes] : [outer, innermost(nodes)];
  });
  const winner = best(variants.map((bodies) => scoreGroup(bodies, tallies, teasers, heading)));
  if (!winner || winner.score < 4)
    return nothing(`none of ${groups.length} repeated structures is prose with a date or an author beside it`);
  const [{ body }] = winner.regions as [Region];
  return { found: winner.regions, note: `${winner.regions.length} × ${[body.tag, ...body.classes.names].join(".")}` };
}
