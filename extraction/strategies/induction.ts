import { declaresThread } from "../article/read.ts";
import { type Attempt, nothing, type Region } from "../draft.ts";
import { Hint } from "../html/hints.ts";
import { innermost, outermost } from "../html/select.ts";
import type { Node } from "../html/tree.ts";
import { type Teasers, teaserShare } from "../listing.ts";
import type { ParsedPage } from "../page.ts";
import { repeatedGroups, SHORTEST_PROSE } from "../thread/groups.ts";
import type { Tally } from "../thread/marks.ts";
import { regionsOf } from "../thread/regions.ts";
import { type Tallies, talliesOf } from "../thread/tallies.ts";

/** What a post is worth by how many of a date and an author stand beside it. */
const WORTH_BY_EVIDENCE = [0, 0.45, 1];
/** What it is worth if they are within its body instead. */
const WORTH_OF_MIXED = 0.4;
/** Under 1, so that many short posts outweigh one long block. */
const LENGTH_POWER = 0.55;
const LEAST_SCORE = 3;
/** In nodes. A date further from a body than this is about something else. */
const FURTHEST_MARK = 300;
const MARKS_COMPARED = 4;

type Context = Tallies & { teasers: Teasers; heading: Node | undefined; isDeclared: boolean };

interface Scored {
  regions: Region[];
  score: number;
}

interface Verdict extends Scored {
  /** Why they are not posts, whatever their score. */
  doubt: string | null;
}

/** The most regions that have a mark in the same kind of element, at the same depth and on the same side of the body. */
function alike(regions: Region[], marks: Tally): number {
  const counts = new Map<string, number>();
  let most = 0;
  for (const { body, start, end } of regions) {
    const stamps = new Set<string>();
    const last = Math.min(end, body.end + FURTHEST_MARK);
    let at = marks.firstFrom(Math.max(start, body.index - FURTHEST_MARK));
    for (let seen = 0; at < last && seen < MARKS_COMPARED; seen++, at = marks.firstFrom(at + 1)) {
      const mark = body.tree.at(at);
      const { tag, depth } = mark.tag ? mark : (mark.parent as Node);
      stamps.add(`${tag}/${depth - body.depth}/${at < body.index}`);
    }
    for (const stamp of stamps) {
      counts.set(stamp, (counts.get(stamp) ?? 0) + 1);
      most = Math.max(most, counts.get(stamp) ?? 0);
    }
  }
  return most;
}

/** An excerpt of a text that is on another page. */
function isCutShort(body: Node): boolean {
  const last = body.tree.nodes.slice(Math.max(body.index, body.end - 6), body.end).filter(({ tag }) => !tag);
  return last.slice(-2).some(({ text }) => /(\.\.\.|…)\]?$/.test(text.slice(-4)));
}

function doubtAbout(regions: Region[], isDated: boolean, isAttributed: boolean, context: Context): string | null {
  const { prose, headlines, heading, teasers, isDeclared } = context;
  const share = (test: (region: Region) => boolean): number => regions.filter(test).length / regions.length;
  const isNamed =
    isDeclared ||
    share(({ body }) => !!body.closest(({ hints }) => (hints & (Hint.post | Hint.comment)) !== 0, 3)) > 0.7;
  const signs = Number(isDated) + Number(isAttributed) + Number(isNamed);
  // Dates alone will do for a long row of them, since an article has no such row.
  if (signs < 2 && !(isDated && regions.length >= 4)) return "have no date and author in a regular place";
  if (share(({ body }) => prose.within(body) >= SHORTEST_PROSE) < 1 / 3) return "hold hardly any prose";
  if (teaserShare(teasers, regions) > 0.5) return "each open with a link to another page";
  if (regions.length >= 3 && share(({ body }) => isCutShort(body)) >= 0.7) return "are excerpts";
  if (heading && share(({ body }) => body.contains(heading)) > 1 / 3) return "hold the page's title";
  // Products, events and the sections of an article each have a heading of their own, and replies seldom do.
  const isHeadlined =
    share(({ start, body }) => headlines.between(start, Math.min(body.end, body.index + 6)) > 0) > 0.7;
  return isHeadlined && signs < 3 ? "each have a headline" : null;
}

/** How well a group of elements would do as the bodies of posts: all the prose, none of the furniture, each signed. */
function scored(bodies: Node[], context: Context): Scored {
  const { dates, authors, prose, furniture, sidelined } = context;
  const hasDate = ({ start, end }: Region): boolean => dates.between(start, end) > 0;
  const isSigned = (region: Region): boolean => hasDate(region) && authors.between(region.start, region.end) > 0;
  const worth = (region: Region): number =>
    Math.max(
      WORTH_BY_EVIDENCE[Number(dates.around(region) > 0) + Number(authors.around(region) > 0)] ?? 0,
      isSigned(region) ? WORTH_OF_MIXED : 0,
    );
  const all = regionsOf(bodies, isSigned);
  const withDate = all.filter(hasDate);
  // A class such as `content` is used all over a page. Where posts have dates, what lies elsewhere without one is none.
  const paths = new Set((withDate.length * 2 > all.length ? withDate : all).map(({ body }) => body.path));
  const regions = all.filter((region) => worth(region) > 0 && paths.has(region.body.path));
  if (regions.length < 2 || regions.length * 2 < all.length) return { regions, score: 0 };
  let score = 0;
  for (const region of regions) {
    const { body } = region;
    const purity = 1 / (1 + 0.15 * Math.min(furniture.within(body), 10));
    const prior = (body.hints & Hint.body ? 1.15 : 1) * (sidelined[body.index] ? 0.2 : 1);
    const share = (prose.within(body) + 20) / (prose.between(region.start, region.end) + 20);
    score += prose.within(body) ** LENGTH_POWER * worth(region) * purity * prior * Math.min(1, share * 2.5);
  }
  return { regions, score: (score * regions.length) / all.length };
}

/** Lowers a group's score where its dates and authors do not keep to one place, and looks for reasons against it. */
function judge({ regions, score }: Scored, context: Context): Verdict {
  const { dates, authors } = context;
  const isRegular = (marks: Tally): boolean => alike(regions, marks) >= Math.max(2, regions.length / 2);
  const [isDated, isAttributed] = [isRegular(dates), isRegular(authors)];
  const regularity = (isDated ? 1 : 0.5) * (isAttributed ? 1 : 0.7);
  return { regions, score: score * regularity, doubt: doubtAbout(regions, isDated, isAttributed, context) };
}

function nameOf({ regions }: Verdict): string {
  const [{ body }] = regions as [Region];
  return `${regions.length} × ${[body.tag, ...body.classes.names.slice(0, 3)].join(".")}`;
}

/** Finds posts on an unknown site: the repeated element that holds prose and has a date and an author beside it. */
export function byInduction(page: ParsedPage, teasers: Teasers, heading: Node | undefined): Attempt<Region[]> {
  const { root } = page.tree;
  const groups = repeatedGroups(page.tree, Math.min(400, (root.chars - root.linkChars) / 50));
  if (groups.length === 0) return nothing("no element that holds text repeats");
  const context = { ...talliesOf(page), teasers, heading, isDeclared: declaresThread(page) };
  const ranked = groups
    .flatMap((nodes) => {
      const outer = outermost(nodes);
      return outer.length === nodes.length ? [nodes] : [outer, innermost(nodes)];
    })
    .map((bodies) => scored(bodies, context))
    .sort((a, b) => b.score - a.score);
  let winner: Verdict | undefined;
  let nearest: Verdict | undefined;
  for (const group of ranked) {
    // Judging only ever lowers a score.
    const bar = winner?.score ?? LEAST_SCORE;
    if (group.score <= bar) break;
    const verdict = judge(group, context);
    nearest ??= verdict.doubt ? verdict : undefined;
    if (!verdict.doubt && verdict.score > bar) winner = verdict;
  }
  if (winner) return { found: winner.regions, note: nameOf(winner) };
  if (nearest) return nothing(`the likeliest, ${nameOf(nearest)}, ${nearest.doubt}`);
  return nothing(`none of ${groups.length} repeated structures is prose with a date or an author beside it`);
}
