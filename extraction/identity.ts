// Thread and post ids that stay the same between fetches. A thread's id hashes its URL without the page number. A
// post's id hashes that with the site's id for the post, or else with its author, date and content.
import { idOf, sha256 } from "../schemas/ids.ts";
import { pathOf, siteOf, urlKey } from "../schemas/url.ts";
import type { Draft } from "./draft.ts";
import { type Title, wordsOf } from "./fields/title.ts";
import { lineOf } from "./html/text.ts";
import type { ParsedPage } from "./page.ts";
import { NUMBERED_THREAD, PAGE_MARKERS, THREAD_URL, UNFOLLOWED } from "./tables/urls.ts";

/** The same for every page of one thread or listing, where the URL says which page it is. */
export function seriesKey(url: string): string {
  const key = urlKey(url);
  const numbered = numberedKey(key);
  if (numbered) return numbered;
  return PAGE_MARKERS.reduce((rest, marker) => rest.replace(marker, ""), key)
    .replace(/[?&]/, "?")
    .replace(/\/(?=\?|$)/, "");
}

function numberedKey(key: string): string | undefined {
  for (const pattern of NUMBERED_THREAD) {
    const match = pattern.exec(key);
    if (match) return `${match[1]}#${match[2]}`;
  }
  return undefined;
}

/** Which page of its series a URL is, as a page number or an offset. The first page has the least. */
export function pageNumber(url: string): number {
  const path = pathOf(url);
  return Number(PAGE_MARKERS.map((marker) => marker.exec(path)?.[1]).find(Boolean) ?? 0);
}

/**
 * Some sites give every page the same canonical URL, so it is trusted only if it holds a thread number or words of the
 * title, or is the page's own thread URL without the query.
 */
export function threadIdOf(page: ParsedPage, title: Title): string {
  const titleLink = UNFOLLOWED.jump.test(page.url)
    ? title.node?.find(({ tag }) => tag === "a")?.attr("href")
    : undefined;
  const declared = [page.linked("canonical"), page.resolve(titleLink)].filter(
    (url) => url && siteOf(url) === siteOf(page.url),
  ) as string[];
  const titleWords = new Set(wordsOf(title.text ?? ""));
  const hasTitleWords = (url: string): boolean =>
    wordsOf(pathOf(url)).filter((word) => titleWords.has(word)).length >= Math.max(2, titleWords.size / 2);
  const url =
    [page.url, ...declared].find((each) => numberedKey(urlKey(each))) ??
    firstPageOf(page) ??
    declared.find(hasTitleWords) ??
    declared.find((each) => page.url.startsWith(`${each}?`) && THREAD_URL.test(each)) ??
    page.url;
  return idOf(seriesKey(url));
}

/** For pagination that `PAGE_MARKERS` misses: on `/a-thread-3.html`, finds the link "1" to `/a-thread.html`. */
function firstPageOf(page: ParsedPage): string | undefined {
  const stem = /^(.*[^/])[-/_,.]p?\d{1,4}(\.html?|\/)?$/.exec(page.url)?.[1];
  if (!stem) return undefined;
  const ones = page.tree.tagged("a").filter((link) => link.chars === 1 && lineOf(link) === "1");
  return ones
    .flatMap((link) => page.resolve(link.attr("href")) ?? [])
    .find((url) => url.startsWith(stem) && /^([-/_,.]p?1)?(\.html?|\/)?$/.test(url.slice(stem.length)));
}

/** A number this short may restart on each page, so it is not unique within a thread. */
const SHORT_NUMBER = /^\d\d?$/;

type WithId<D> = D & { id: string; contentHash: string };

/** Gives each post an id, and drops a post that the page shows twice, such as a pinned answer. */
export function withIds<D extends Draft>(threadId: string, drafts: D[]): WithId<D>[] {
  const byId = new Map<string, WithId<D>>();
  for (const draft of drafts) {
    const { nativeId, text, images, media } = draft;
    const contentHash = sha256(text || [...images.map(({ url }) => url), ...media].join("\n"));
    const byline = [draft.author ?? "", draft.dateIsRelative ? "" : (draft.date ?? "")];
    const key =
      nativeId === null ? [...byline, contentHash] : [nativeId, ...(SHORT_NUMBER.test(nativeId) ? byline : [])];
    let id = idOf(threadId, ...key);
    if (byId.has(id) && byId.get(id)?.contentHash !== contentHash) id = idOf(id, contentHash);
    if (!byId.has(id)) byId.set(id, { ...draft, id, contentHash });
  }
  return [...byId.values()];
}
