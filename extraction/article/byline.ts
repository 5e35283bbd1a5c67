// Finds an article's author and date. Text near the title is scored, and the best candidate is weighed against what
// JSON-LD and `<meta>` elements declare.
import { type Author, authorIn, bareName, isProfileLink } from "../fields/author.ts";
import { best, textBefore } from "../fields/columns.ts";
import { type Dated, dateCandidates, UNDATED } from "../fields/date.ts";
import { Hint } from "../html/hints.ts";
import { oneLine } from "../html/text.ts";
import type { Node } from "../html/tree.ts";
import { ARTICLE_TYPE, authorsOf, type Item, isOfType, stringIn, THREAD_TYPE } from "../json-ld.ts";
import type { ParsedPage } from "../page.ts";
import { AUTHOR_META, BYLINE_PREFIX, DATE_META, NOT_A_NAME, OTHER_ROLE, PERSONAL_NAME } from "../tables/bylines.ts";
import { findDate, machineDate } from "../text/dates.ts";
import { showsDate } from "../thread/marks.ts";

/** Where an article lies, as indexes of nodes. */
export interface Extent {
  /** The title, or the start of the text if no heading shows the title. */
  head: number;
  start: number;
  end: number;
  /** Where the replies to it begin, or the page ends. */
  before: number;
}

/** How many nodes away from the title, or from the end of the text, a byline is still sought. */
const MAX_DISTANCE = 150;
const ELSEWHERE = Hint.comment | Hint.related | Hint.navigation | Hint.caption;

/** The objects that describe the page's own text, the most specific first. */
export function ownItems(page: ParsedPage): Item[] {
  return [ARTICLE_TYPE, THREAD_TYPE, /Page$/].flatMap((type) => page.items.filter((item) => isOfType(item, type)));
}

/** Scores a position: highest between the title and the text, and lower with distance from there. */
function nearness({ index }: Node, { head, start, end }: Extent): number {
  if (index < head) return 1.5 - (head - index) / 20;
  if (index < start + 10) return 2 - Math.min(1.5, (index - head) / 100);
  // The text may begin with a summary that stands above the byline.
  if (index < head + 70) return 1.5 - (index - head) / 50;
  return index < end - 10 ? -0.5 - Math.min(2, (index - start) / 50) : -Math.abs(index - end) / MAX_DISTANCE;
}

function isElsewhere(node: Node, { head }: Extent): boolean {
  const isSection = ({ hints, tag, chars }: Node): boolean =>
    ((hints & ELSEWHERE) !== 0 || tag === "nav") && chars > 60;
  return !!node.closest((around) => isSection(around) && (around.index > head || around.end <= head), 6);
}

/** Cuts a name out of a line such as "By Ann Lee | 3 May 2020". */
function nameIn(page: ParsedPage, line: string): string {
  const text = bareName(line.replace(/^[^\p{L}]+/u, "").replace(/^.*\d.*?\s(?=by\s)/i, ""));
  const [name = ""] = text
    .slice(0, findDate(text, page.dates)?.start)
    .split(/\s*[|•·/(]|\s[–—-](?:\s|$)|\s(?:on|in|at|am|le|el|updated|published|posted|last)\b/i);
  return name.replace(/[\s,:;-]+$/, "");
}

/** Two or three capitalised words under the title, with a date next to them. */
function isBareByline(page: ParsedPage, run: Node, { head, start }: Extent): boolean {
  if (run.index <= head + 1 || run.index > Math.min(start + 10, head + 50) || !PERSONAL_NAME.test(run.text))
    return false;
  const rulesOut = ({ tag, hints }: Node): boolean =>
    tag === "h1" || (tag === "a" && !(hints & Hint.person)) || (hints & Hint.navigation) !== 0;
  if (run.closest(rulesOut, 2)) return false;
  return page.tree.nodes.slice(run.index + 1, run.index + 10).some((node) => showsDate(page, node));
}

function shownAuthor(page: ParsedPage, extent: Extent, declared: string): (Author & { score: number }) | undefined {
  const { nodes } = page.tree;
  const found = nodes
    .slice(Math.max(0, extent.head - MAX_DISTANCE), Math.min(extent.before, extent.end + MAX_DISTANCE))
    .flatMap((run) => {
      if (run.tag || run.chars < 3 || run.chars > 100) return [];
      const before = textBefore(run);
      const isLabelled =
        BYLINE_PREFIX.test(run.text.replace(/^[^\p{L}]+|^.*\d.*?\s(?=by\s)/iu, "")) ||
        /(^|\s)(by|author|von|par|por):?$/i.test(before);
      const hinted = run.closest(({ hints, chars }) => (hints & Hint.author) !== 0 && chars < 600, 4);
      const link = run.closest((node) => isProfileLink(node) || (node.tag === "a" && node.attr("rel") === "author"), 3);
      const isBare = isBareByline(page, run, extent);
      if (!isLabelled && !hinted && !link && !isBare && run.text !== declared) return [];
      const name = nameIn(page, oneLine(run.text));
      const words = name.split(" ");
      if (NOT_A_NAME.test(name) || words.length > 8 || /\d{2}|[?!]/.test(name)) return [];
      const isCapitalised = words.length >= 2 && words.slice(0, 2).every((word) => /^\p{Lu}/u.test(word));
      const score =
        nearness(run, extent) +
        (isLabelled ? 2 : 0) +
        (hinted ? 2 - 0.2 * (run.depth - hinted.depth) : 0) +
        (link ? 1.5 : 0) +
        (isBare ? 0.5 : 0) +
        (name === declared ? 2 : 0) +
        (isCapitalised ? 1 : words.length > 1 ? -2 : 0) -
        (OTHER_ROLE.test(`${before} ${run.text.slice(0, 12)}`) ? 3 : 0) -
        (run.closest(({ hints }) => (hints & (Hint.rank | Hint.date)) !== 0, 1) ? 1 : 0) -
        (isElsewhere(run, extent) ? 3 : 0);
      return [{ run, name, score }];
    });
  const winner = best(found);
  return winner && { ...authorIn(page, winner.run), author: winner.name, score: winner.score };
}

export function articleAuthor(page: ParsedPage, extent: Extent): Author {
  const byItem = ownItems(page).map((item) => authorsOf(item, page.items));
  const authors = byItem.find((names) => names.length > 0) ?? [];
  const tagged = AUTHOR_META.map((name) => page.meta.get(name)).find((name) => name && !NOT_A_NAME.test(name));
  const declared = bareName([...new Set(authors.map(({ name }) => name))].join(", ") || (tagged ?? ""));
  const shown = shownAuthor(page, extent, declared);
  // Metadata often holds the site's name or a login, where the byline has the person.
  const isPersonal = declared.includes(" ") && declared !== page.meta.get("og:site_name");
  const threshold = !declared ? 2.5 : !isPersonal ? 3.4 : authors.length > 0 ? 6.5 : 4.5;
  if (shown && shown.score >= threshold && (authors.length < 2 || !declared.includes(shown.author ?? "")))
    return { author: shown.author, authorUrl: shown.authorUrl };
  return { author: declared || null, authorUrl: page.resolve(authors[0]?.url) };
}

export function articleDate(page: ParsedPage, extent: Extent): Dated {
  const from = Math.max(0, extent.head - MAX_DISTANCE);
  const to = Math.min(extent.before, extent.end + MAX_DISTANCE);
  const shown = best(
    dateCandidates(page, from, to, page.dates).map(({ node, value, score }) => ({
      value,
      score:
        Math.min(score, 2) / 2 +
        nearness(node, extent) -
        (isElsewhere(node, extent) ? 3 : 0) -
        (value.date && value.date.length < 10 ? 2 : 0),
    })),
  );
  const dated = shown && shown.score > -1 ? shown.value : UNDATED;
  const declared = [
    ...ownItems(page).map((item) => stringIn(item.datePublished ?? item.dateCreated)),
    ...DATE_META.map((name) => page.meta.get(name)),
  ]
    .map((value) => value && machineDate(value, page.dates))
    .find(Boolean);
  // The declared date may be that of the site's last rebuild, so an earlier date under the title wins.
  const isShownEarlier =
    shown &&
    shown.score > 1.5 &&
    dated.date &&
    declared &&
    Date.parse(dated.date.slice(0, 10)) < Date.parse(declared.slice(0, 10)) - 2 * 86_400_000;
  if (declared && !isShownEarlier) {
    const isSameDay = dated.date?.slice(0, 10) === declared.slice(0, 10);
    return { ...UNDATED, date: declared, dateText: isSameDay ? dated.dateText : null };
  }
  if (dated.date) return dated;
  const [time] = page.tree.tagged("time").length <= 2 ? page.tree.tagged("time") : [];
  const guess =
    /\/(20\d\d[/-]\d\d[/-]\d\d)[/-]/.exec(page.url)?.[1] ??
    time?.attr("datetime") ??
    page.firstMeta(["article:modified_time", "og:updated_time"]) ??
    ownItems(page)
      .map((item) => stringIn(item.dateModified))
      .find(Boolean);
  return { ...UNDATED, date: guess ? machineDate(guess, page.dates) : null };
}
