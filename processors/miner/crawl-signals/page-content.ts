// Whether a page has content of its own. It may be a placeholder that a site serves instead (an empty JavaScript shell
// or a login form), or a duplicate of another page, which its content digest shows.
import type { Node } from "../../../extraction/html/tree.ts";
import type { ParsedPage } from "../../../extraction/page.ts";
import { sha256 } from "../../../schemas/ids.ts";
import type { PageKind } from "../../../schemas/records/links.ts";
import { pathOf } from "../../../schemas/url.ts";

/** With less text than this, a page with scripts has not shown its content. */
const BARE_CHARS = 200;
/** A shell may have this much text in a menu and footer around its empty mount element. */
const FRAME_CHARS = 1500;
const MOUNT = /^(root|app|application|main|content|__next|__nuxt|___gatsby|svelte|react-root|forum|threads?|posts)$/i;
const LOADING = /^\s*(loading|please wait|lädt|chargement|cargando)\b/i;
const RUNNABLE = /^(|module|(text|application)\/(java|ecma)script)$/i;

const ASKS_FOR_LOGIN =
  /\b(must|need to|have to|requires? you to) (be )?(registered and )?(log|sign)(ged|ed)?[ -]?in|\b(log|sign) ?in (is required|to (view|see|read|continue|access))/i;
const LOGIN_TITLE = /\b(log|sign)[ -]?(in|on)\b|anmeld|connexion|iniciar sesión/i;
const LONGEST_LOGIN_NOTICE = 600;

const isRunnable = (script: Node): boolean => RUNNABLE.test(script.attr("type") ?? "");

function isEmptyMount(node: Node): boolean {
  const isMount = MOUNT.test(node.id) || node.tag === "main" || node.tag === "app-root";
  return isMount && (node.chars === 0 || (node.chars < 40 && !!node.find(({ text }) => LOADING.test(text))));
}

/** Whether a page needs its scripts run to show content. `links` counts those that a crawl would follow. */
export function isShell({ tree }: ParsedPage, kind: PageKind, links: number): boolean {
  if (kind === "thread" || kind === "listing") return false;
  const chars = tree.tagged("noscript").reduce((left, { chars }) => left - chars, tree.root.chars);
  if (chars > FRAME_CHARS || !tree.tagged("script").some(isRunnable)) return false;
  return (chars < BARE_CHARS && links === 0) || tree.nodes.some(isEmptyMount);
}

/** Public pages have a login box too, so the page must also ask for a login and have little other text. */
export function isLoginForm({ tree }: ParsedPage, kind: PageKind, title: string | null, postChars: number): boolean {
  if (kind === "thread" || kind === "listing" || postChars > LONGEST_LOGIN_NOTICE) return false;
  if (!tree.tagged("input").some((input) => input.attr("type")?.toLowerCase() === "password")) return false;
  return LOGIN_TITLE.test(title ?? "") || tree.nodes.some(({ tag, text }) => !tag && ASKS_FOR_LOGIN.test(text));
}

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
