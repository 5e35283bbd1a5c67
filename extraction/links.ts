// Selects a page's links to follow. Links to other sites, actions, profiles and the like are skipped. The rest are
// ranked: the next page first, then keyword matches, threads and listings.
import type { Link, PageKind } from "../schemas/records/links.ts";
import { pathOf, siteOf } from "../schemas/url.ts";
import { Hint } from "./html/hints.ts";
import { lineOf } from "./html/text.ts";
import type { Node } from "./html/tree.ts";
import { pageNumber, seriesKey } from "./identity.ts";
import type { ParsedPage } from "./page.ts";
import {
  ACTION_TEXT,
  FREE_SLUG,
  LISTING_URL,
  NEXT_TEXT,
  NUMBERED_THREAD,
  PAGE_MARKERS,
  THREAD_URL,
  UNFOLLOWED,
} from "./tables/urls.ts";

export type Unfollowed = keyof typeof UNFOLLOWED;

const PRIORITY = { other: 0, listing: 1, thread: 2, keyword: 4, nextPage: 8 };
const REASONS = Object.entries(UNFOLLOWED) satisfies [string, RegExp][] as [Unfollowed, RegExp][];

/** Why a link must not be followed, by its path and query. */
export function whyUnfollowed(path: string): Unfollowed | undefined {
  const route = path.replace(FREE_SLUG, "/t/");
  return REASONS.find(([, pattern]) => pattern.test(route))?.[0];
}

function isAction(anchor: Node, text: string): boolean {
  return (
    ACTION_TEXT.test(text) ||
    /^(post|put|patch|delete)$/i.test(anchor.attr("data-method") ?? "") ||
    anchor.attr("data-confirm") !== undefined
  );
}

function targetOf(path: string): "thread" | "listing" | "other" {
  if (NUMBERED_THREAD.some((pattern) => pattern.test(path)) || THREAD_URL.test(path)) return "thread";
  return LISTING_URL.test(path) ? "listing" : "other";
}

/** Drops the leading folders that `path` shares with the page's own, so a forum under `/members/` can be crawled. */
function beyondShared(path: string, own: string): string {
  let end = 0;
  for (let at = 0; at < path.length && path[at] === own[at]; at++) if (path[at] === "/") end = at;
  return path.slice(end);
}

export interface LinkContext {
  kind: PageKind;
  /** Links that are the titles of rows or cards. */
  titles: Node[];
  /** Addresses of this page's own posts. */
  permalinks: (string | null)[];
  /** Null without keywords. */
  matches: ((text: string) => boolean) | null;
}

/** `unfollowed` counts the skipped links by reason. */
export function linksOf(
  page: ParsedPage,
  context: LinkContext,
): { links: Link[]; unfollowed: Partial<Record<Unfollowed, number>> } {
  const site = siteOf(page.url);
  const beforeMarker = PAGE_MARKERS.reduce((rest, marker) => rest.split(marker)[0] ?? "", page.url);
  const own = {
    path: pathOf(page.url),
    series: seriesKey(page.url),
    /** The URL prefix shared by all pages of this thread or listing. */
    stem: beforeMarker.replace(/(\?.*|\.html?|\/)$/, ""),
    number: Math.max(1, pageNumber(page.url)),
  };
  const isOwnUnfollowed = whyUnfollowed(own.path) !== undefined;
  const titles = new Set(context.titles);
  const permalinks = new Set(context.permalinks);
  const links = new Map<string, Link>();
  const skipped = new Map<string, Unfollowed>();
  const actions = new Set<string>();
  let following: { link: Link; number: number } | undefined;

  const linkTo = (url: string): Link | undefined => {
    if (links.has(url) || skipped.has(url)) return links.get(url);
    const path = pathOf(url);
    const reason = whyUnfollowed(isOwnUnfollowed ? beyondShared(path, own.path) : path);
    if (reason) return void skipped.set(url, reason);
    const link = {
      url,
      nextPage: false,
      target: targetOf(path),
      priority: context.matches?.(path) ? PRIORITY.keyword : 0,
    };
    const number = url.startsWith(own.stem) ? pageNumber(url) : 0;
    const isNearer = number > own.number && number < (following?.number ?? Number.POSITIVE_INFINITY);
    if (isNearer && seriesKey(url) === own.series) following = { link, number };
    links.set(url, link);
    return link;
  };

  const isAnotherThread = (url: string): boolean =>
    [url, page.url].every((each) => NUMBERED_THREAD.some((pattern) => pattern.test(each)));
  const longestText = context.matches ? 300 : 30;
  const hostName = site.replace(/:\d+$/, "");
  const nextLinks = page.tree.tagged("link").filter((node) => node.attr("rel") === "next");
  for (const anchor of [...nextLinks, ...page.tree.tagged("a"), ...page.tree.tagged("area")]) {
    const href = anchor.attr("href")?.replace(/#.*/s, "");
    if (!href || (/^https?:\/\/[!-~]+$/.test(href) && !href.toLowerCase().includes(hostName))) continue;
    const url = page.resolve(href);
    if (!url || url === page.url || skipped.has(url) || siteOf(url) !== site) continue;
    const text = anchor.chars > 0 && anchor.chars < longestText ? lineOf(anchor) : "";
    // A thread may well be called "Delete".
    if (!titles.has(anchor) && isAction(anchor, text)) {
      actions.add(url);
      continue;
    }
    const isOwnPost =
      permalinks.has(url) &&
      (anchor.hints & Hint.date || /^#?\d+$/.test(text) || anchor.find(({ tag }) => tag === "time"));
    const link = isOwnPost ? undefined : linkTo(url);
    if (!link) continue;
    if (titles.has(anchor) && link.target === "other") link.target = "thread";
    if (context.matches?.(text)) link.priority = PRIORITY.keyword;
    // On an article, "next" is another article.
    const saysNext = /\bnext\b/.test(anchor.attr("rel") ?? "") || NEXT_TEXT.test(text);
    if (
      saysNext &&
      (context.kind === "listing" ||
        seriesKey(url) === own.series ||
        (context.kind === "thread" && text.length !== 1 && !isAnotherThread(url)))
    )
      link.nextPage = true;
  }
  if (following && ![...links.values()].some(({ nextPage }) => nextPage)) following.link.nextPage = true;
  for (const link of links.values()) {
    if (link.nextPage && (context.kind === "listing" || context.kind === "thread")) link.target = context.kind;
    link.priority += PRIORITY[link.target as ReturnType<typeof targetOf>] + (link.nextPage ? PRIORITY.nextPage : 0);
  }
  for (const url of actions) if (!links.has(url)) skipped.set(url, "action");
  const unfollowed: Partial<Record<Unfollowed, number>> = {};
  for (const reason of skipped.values()) unfollowed[reason] = (unfollowed[reason] ?? 0) + 1;
  return { links: [...links.values()], unfollowed };
}
