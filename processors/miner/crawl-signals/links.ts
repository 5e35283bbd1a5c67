import type { Node } from "../../../extraction/html/tree.ts";
import { whyUnfollowed } from "../../../extraction/links.ts";
import { isBoilerplate } from "../../../extraction/listing.ts";
import type { ParsedPage } from "../../../extraction/page.ts";
import { FORGERY_TOKEN } from "../../../extraction/tables/urls.ts";
import type { Link } from "../../../schemas/records/links.ts";
import { pathOf, siteOf } from "../../../schemas/url.ts";

const MAX_FEEDS = 4;

/** The site's own RSS and Atom feeds that the head names. */
export function feedsOf(page: ParsedPage): string[] {
  return page.tree
    .tagged("link")
    .filter((link) => /(rss|atom)\+xml/i.test(link.attr("type") ?? ""))
    .flatMap((link) => page.resolve(link.attr("href")) ?? [])
    .filter((url) => siteOf(url) === siteOf(page.url))
    .slice(0, MAX_FEEDS);
}

/** Where a `<meta http-equiv="refresh">` sends the reader. */
export function refreshTarget(page: ParsedPage): string | null {
  const meta = page.tree.tagged("meta").find((node) => node.attr("http-equiv")?.toLowerCase() === "refresh");
  return followable(page, page.resolve(/url\s*=\s*['"]?([^'"]+)/i.exec(meta?.attr("content") ?? "")?.[1]));
}

export function canonicalOf(page: ParsedPage): string | null {
  return followable(page, page.linked("canonical"));
}

function followable(page: ParsedPage, url: string | null): string | null {
  return url && url !== page.url && siteOf(url) === siteOf(page.url) && !whyUnfollowed(pathOf(url)) ? url : null;
}

export function targetsOf(page: ParsedPage, anchors: Node[]): Set<string | null> {
  return new Set(anchors.map((anchor) => page.resolve(anchor.attr("href"))));
}

/** The links that are safe to follow with a login. A next page's token is a cursor, and a row title's is an id. */
export function withoutTokens(links: Link[], titled: Set<string | null>): Link[] {
  return links.filter(({ url, nextPage }) => nextPage || titled.has(url) || !FORGERY_TOKEN.test(url));
}

/**
 * Indexes in `links` of a board's own threads: row titles and thread links, except those in a menu or sidebar, which
 * may list the latest threads of other boards.
 */
export function listedLinks(page: ParsedPage, links: Link[], titled: Set<string | null>): number[] {
  const anchors = page.tree.tagged("a").filter((anchor) => !anchor.closest(isBoilerplate));
  const central = targetsOf(page, anchors);
  const where = (test: (link: Link) => boolean): number[] =>
    links.flatMap((link, at) => (central.has(link.url) && test(link) ? at : []));
  const listed = where(({ url, target, nextPage }) => !nextPage && (target === "thread" || titled.has(url)));
  // If there are none, any link outside the boilerplate may be a thread, unless it leads to a parent path or a board.
  return listed.length > 0 ? listed : where(({ url, target }) => target === "other" && !leadsUp(url, page.url));
}

function leadsUp(url: string, from: string): boolean {
  return pathOf(from).startsWith(pathOf(url).replace(/(index|default)\.\w+$/, ""));
}
