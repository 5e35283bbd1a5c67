import type { ParsedPage } from "../../../extraction/page.ts";
import { sha256 } from "../../../schemas/ids.ts";
import type { PageKind } from "../../../schemas/records/links.ts";
import { pathOf } from "../../../schemas/url.ts";

const CALENDAR_URL = /calendar|[?&;/](year|month|week|day|date)[=/-]\d|[/=]\d{4}[/-]\d\d?([/-]\d\d?)?\/?(&|$)/i;
/** What changes from one page of a calendar, or of any other counter, to the next. */
const COUNTERS =
  /\d+|\b(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?|(mon|tues|wednes|thurs|fri|satur|sun)day)\b|\s/gi;
const SHORTEST_ARTICLE = 200;

/**
 * A hash of a page's content, which the frontier uses to detect crawler traps. Posts are hashed exactly, since real
 * ones may differ only in a number. Other pages are hashed without numbers and names of months and days.
 */
export function contentDigest(
  page: ParsedPage,
  kind: PageKind,
  posts: { text: string; author: string | null }[],
): string {
  const postText = posts.map(({ text }) => text).join("\n");
  const isArticle = kind === "article" && !CALENDAR_URL.test(pathOf(page.url));
  const isPostContent = kind === "thread" || (isArticle && (postText.length >= SHORTEST_ARTICLE || !!posts[0]?.author));
  let words = postText;
  if (!isPostContent) for (const { tag, chars, text } of page.tree.nodes) if (!tag && chars > 0) words += ` ${text}`;
  return sha256(isPostContent ? words : words.replace(COUNTERS, "")).slice(0, 16);
}
