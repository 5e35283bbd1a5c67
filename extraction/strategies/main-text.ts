// Finds the main text: an article, or an opening post with different markup from its replies. The block classifier
// picks the text. The rules here tell it from a forum notice, a repeat of the first reply, or a listing's introduction.
import { timeOf } from "../../schemas/records/posts.ts";
import { type Block, charsOf } from "../article/blocks.ts";
import { mainBlocks } from "../article/classifier.ts";
import { declaresArticle, declaresThread, readArticle } from "../article/read.ts";
import { type Draft, notFound, type Range, type Region, type StrategyResult } from "../draft.ts";
import { Hint } from "../html/hints.ts";
import type { Node } from "../html/tree.ts";
import { pageNumber } from "../identity.ts";
import { hasListingUrl, listingOf, type Teasers } from "../listing.ts";
import type { ParsedPage } from "../page.ts";

export interface Replies {
  regions: Region[];
  drafts: Draft[];
  /** The markup identifies them as posts. False for induction, which guesses. */
  isCertain: boolean;
}

interface Main {
  opening: Draft;
  body: Node;
  kind: "article" | "thread";
  keepsReplies: boolean;
}

type MainResult = StrategyResult<Main> & { isListing?: true };

/** Shorter main text is a post only if it has an author or a date. */
const SHORTEST_ANONYMOUS = 250;
/** Longer text above a thread is not just a forum notice. */
const LONGEST_NOTICE = 1000;

const startOf = ({ runs }: Block): number => runs[0]?.index ?? 0;

export function byMainText(
  page: ParsedPage,
  heading: Node | undefined,
  teasers: () => Teasers,
  replies: Replies,
): MainResult {
  const { regions, drafts, isCertain } = replies;
  const [first] = regions;
  if (!first || drafts.length === 0) return standalone(page, heading, teasers);
  const attributed = drafts.filter(({ author, date }) => author && date);
  const isConversation =
    attributed.length >= 0.7 * drafts.length && new Set(attributed.map(({ author }) => author)).size > 1;
  const all = mainBlocks(page.tree, heading, isConversation ? (aroundGap(page, heading, first) ?? regions) : regions);
  const above = all.filter((block) => startOf(block) < first.start);
  const areComments = regions.some(({ body }) => body.closest(({ hints }) => (hints & Hint.comment) !== 0, 4));
  const repliedChars = regions.reduce((sum, { body }) => sum + body.chars, 0);
  // What repeats before the end of a longer text is a part of it, such as testimonials.
  const isInterrupted = charsOf(all) - charsOf(above) > Math.max(repliedChars, LONGEST_NOTICE);
  const areAboveTitle = heading !== undefined && (regions.at(-1)?.end ?? 0) <= heading.index;
  const isDoubtful =
    !isConversation &&
    (isInterrupted || declaresArticle(page) || charsOf(above) > Math.max(repliedChars, LONGEST_NOTICE));
  if (!isCertain && ((areAboveTitle && charsOf(all) > repliedChars) || (!areComments && isDoubtful)))
    return standalone(page, heading, teasers);

  const blocks =
    heading && heading.index < first.start ? above.filter((block) => startOf(block) > heading.index) : above;
  if (!blocks.some(({ chars, linkChars }) => chars - linkChars >= 20))
    return notFound("no text stands above the posts");
  const { opening, body } = readArticle(page, blocks, heading, first.start);
  const isArticle = declaresArticle(page) || (areComments && charsOf(blocks) >= LONGEST_NOTICE);
  const rejection =
    charsOf(blocks) >= (isArticle ? SHORTEST_ANONYMOUS : 3 * LONGEST_NOTICE)
      ? null
      : whyRejected(page, opening, drafts, areComments);
  if (rejection) return notFound(`the text above the posts ${rejection}`);
  return {
    found: { body, opening, kind: isArticle ? "article" : "thread", keepsReplies: true },
    note: `${blocks.length} blocks above the posts`,
  };
}

/** If little text lies between the title and the first post, the ranges around that gap, which need no classifying. */
function aroundGap({ tree }: ParsedPage, heading: Node | undefined, first: Region): Range[] | null {
  if (!heading || heading.index > first.body.index) return null;
  const gap = tree.nodes.slice(heading.end, first.start);
  const chars = gap.reduce((sum, node) => sum + (node.tag ? 0 : node.chars - node.linkChars), 0);
  if (chars >= LONGEST_NOTICE) return null;
  return [
    { start: 0, end: heading.index },
    { start: first.start, end: tree.nodes.length },
  ];
}

/** Why text above a thread is not its opening post, or null if it is. */
function whyRejected(
  page: ParsedPage,
  { author, date, text }: Draft,
  replies: Draft[],
  areComments: boolean,
): string | null {
  const [reply] = replies as [Draft];
  if (replies.some((other) => date && other.date === date && date.includes("T"))) return "describes one of them";
  const hoursBefore = (instant(reply.date) - instant(date)) / 3_600_000;
  // Zones differ by whole hours, and the page may give one of the two times without its zone.
  const areZoned = [date, reply.date].every((each) => /T.*(Z|[+-]\d\d:\d\d)$/.test(each ?? ""));
  const isSameMoment =
    Math.abs(hoursBefore) <= (areZoned && author !== reply.author ? 0 : 38) &&
    (minutesOf(date) && minutesOf(reply.date) ? minutesOf(date) === minutesOf(reply.date) : author === reply.author);
  if (isSameMoment || (author !== null && author === reply.author && !date)) return "describes the first of them";
  if (hoursBefore < -24 && text.length < LONGEST_NOTICE) return "is newer than they are";
  if (pageNumber(page.url) > 1) return "is on a later page of the thread";
  const hasAuthorAndDate = author !== null && date !== null;
  const minChars = hasAuthorAndDate ? 0 : date && areComments ? SHORTEST_ANONYMOUS : LONGEST_NOTICE;
  return text.length >= minChars ? null : "is short, and is not signed and dated";
}

const minutesOf = (date: string | null): string | undefined => date?.slice(14, 16);

const instant = (date: string | null): number => timeOf(date) ?? Number.NaN;

function standalone(page: ParsedPage, heading: Node | undefined, teasers: () => Teasers): MainResult {
  const main = mainBlocks(page.tree, heading, []);
  const list = declaresArticle(page) && main.length > 0 ? null : listingOf(page, teasers(), main);
  const listing = { ...notFound("the page is a list of links to other pages"), isListing: true as const };
  const blocks = list?.own ?? main;
  const [first] = blocks;
  if (!first) return list ? listing : notFound("no block reads like main text");
  const before = list?.starts.find((start) => start > startOf(first)) ?? page.tree.nodes.length;
  const { opening, body } = readArticle(page, blocks, heading, before);
  const { text, author, date, images } = opening;
  // A short question above a list of similar ones has a date and an author. A listing's introduction does not.
  if (list && !(date && (declaresThread(page) || (author && !hasListingUrl(page))))) return listing;
  const isMarked = first.element.closest(({ tag }) => tag === "article") !== undefined;
  if (text.length < SHORTEST_ANONYMOUS && images.length === 0 && !author && !date && !isMarked) {
    return notFound(`the main text is only ${text.length} characters, and is not signed`);
  }
  const kind = declaresThread(page) ? "thread" : "article";
  return { found: { body, opening, kind, keepsReplies: false }, note: `${blocks.length} blocks of main text` };
}
