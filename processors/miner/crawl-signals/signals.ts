// What a crawl needs to know of a page besides its posts: its opt-outs, whether it is a placeholder (a login form or an
// empty shell), its feeds and its content digest. Only the stored page is read, so a replay decides as the crawl did.
import { optOutOf, optOutsIn } from "../../../connectors/http/opt-outs.ts";
import type { MineResult, PageDetails } from "../../../extraction/mine.ts";
import type { Refusal } from "../../../schemas/reasons.ts";
import { type Link, type Mined, NOTHING_MINED } from "../../../schemas/records/links.ts";
import type { Page } from "../../../schemas/records/pages.ts";
import { timeOf } from "../../../schemas/records/posts.ts";
import type { Settings } from "../../../schemas/settings/index.ts";
import { rewritten } from "../../../schemas/url-patterns.ts";
import { canonicalOf, feedsOf, listedLinks, refreshTarget, targetsOf, withoutTokens } from "./links.ts";
import { contentDigest, isLoginForm, isShell } from "./page-content.ts";

export type SignalSettings = Pick<Settings, "ignoreOptOut" | "render" | "rewrite" | "dropParameter">;

/** How a stored page came to be, and the settings of the crawl that bear on it. */
export type FetchContext = Pick<Page, "status" | "headers" | "rendered" | "revisit" | "signedIn"> & SignalSettings;

export interface SignalledPage extends MineResult {
  /** What the frontier is told besides the links and images. */
  signals: Omit<Mined, "url" | "replayed" | "pageKind" | "keptPosts" | "links" | "images">;
  /** Images that the page opts out of collection. */
  withheld: (Refusal & { url: string })[];
}

const { pageKind: _kind, keptPosts: _posts, links: _links, images: _images, ...NO_SIGNALS } = NOTHING_MINED;

export function signalSettings({ ignoreOptOut, render, rewrite, dropParameter }: Settings): SignalSettings {
  return { ignoreOptOut, render, rewrite, dropParameter };
}

/** Applies the page's opt-outs, and adds the signals. A page that could not be parsed has no `details`. */
export function withCrawlSignals(
  mined: MineResult,
  details: PageDetails | undefined,
  context: FetchContext,
): SignalledPage {
  const without = (refusal: Refusal): MineResult => ({ ...mined, posts: [], images: [], refusal });
  if (context.status === 404 || context.status === 410) {
    const gone = without({ reason: "not-found", detail: `HTTP ${context.status}` });
    return { ...gone, pageKind: "other", links: [], signals: { ...NO_SIGNALS, standIn: "gone" }, withheld: [] };
  }
  if (!details) return { ...mined, signals: { ...NO_SIGNALS, keepsEarlier: context.revisit }, withheld: [] };

  const { page, posts, titles } = details;
  const metas = page.tree.tagged("meta").map((meta): [string, string] => {
    const name = meta.attr("name") ?? meta.attr("http-equiv") ?? "";
    return [name.toLowerCase(), name && (meta.attr("content") ?? "")];
  });
  const optOuts = optOutsIn([...Object.entries(context.headers), ...metas], context.ignoreOptOut);
  const optOut = optOutOf("page", optOuts);
  const standIn = placeholderKindOf(mined, details, context);
  // Login forms say noindex as a rule, and the login is the more useful reason.
  const refusal =
    standIn === "login" ? PLACEHOLDER_REFUSALS.login : (optOut ?? (standIn && PLACEHOLDER_REFUSALS[standIn]));
  const kept = refusal ? without(refusal) : mined;
  const pageKind = standIn ? "other" : mined.pageKind;
  const hasPosts = pageKind === "thread" || pageKind === "article";

  const redirect = refreshTarget(page);
  const pointers = [canonicalOf(page), redirect].filter((url) => url !== null);
  const titled = targetsOf(page, titles);
  const safe = context.signedIn ? withoutTokens(mined.links, titled) : mined.links;
  const action = (mined.unfollowed.action ?? 0) + mined.links.length - safe.length;
  const unfollowed = action > 0 ? { ...mined.unfollowed, action } : mined.unfollowed;
  const links = [...safe, ...pointers.map((url) => plainLink(url, url === redirect && !hasPosts))];
  const dates = posts.map(({ date }) => timeOf(date) ?? 0).filter((date) => date > 0);
  const signals = {
    listed: pageKind === "thread" || hasAuthorOrDate(posts) ? [] : listedLinks(page, links, titled),
    feeds: feedsOf(page),
    nofollow: optOuts.has("nofollow"),
    standIn: standIn === "shell" && (optOut || context.render === "never") ? null : standIn,
    rendered: context.rendered,
    keepsEarlier: context.revisit && !(optOut && !standIn) && !isRecognised(pageKind, posts),
    gist: standIn ? null : contentDigest(page, pageKind, posts),
    newestPostAt: dates.length > 0 ? dates.reduce((a, b) => Math.max(a, b)) : null,
  };
  const result = withRewrites({ ...kept, pageKind, links, unfollowed }, context);
  const detail = optOuts.get("noimageai");
  if (!detail) return { ...result, signals, withheld: [] };
  const withheld = result.images.map(({ url }) => ({ url, reason: "noimageai" as const, detail }));
  return { ...result, posts: result.posts.map((post) => ({ ...post, images: [] })), images: [], signals, withheld };
}

const PLACEHOLDER_REFUSALS: Record<"login" | "shell", Refusal> = {
  login: { reason: "login-required", detail: "The page is a login form" },
  shell: { reason: "empty-shell", detail: "The page has scripts and next to no text" },
};

function placeholderKindOf(
  { pageKind, title, links }: MineResult,
  { page, posts }: PageDetails,
  context: FetchContext,
): "login" | "shell" | null {
  const postChars = posts.reduce((sum, { text }) => sum + text.length, 0);
  if (isLoginForm(page, pageKind, title, postChars)) return "login";
  return !hasAuthorOrDate(posts) && isShell(page, pageKind, links.length + (context.rendered ? posts.length : 0))
    ? "shell"
    : null;
}

/** A notice of maintenance can pass for a short article, but it has neither an author nor a date. */
const LONGEST_NOTICE = 600;

function isRecognised(kind: MineResult["pageKind"], posts: PageDetails["posts"]): boolean {
  return kind === "thread" || hasAuthorOrDate(posts) || posts.some(({ text }) => text.length > LONGEST_NOTICE);
}

function hasAuthorOrDate(posts: PageDetails["posts"]): boolean {
  return posts.some(({ author, date }) => author ?? date);
}

function plainLink(url: string, nextPage: boolean): Link {
  return { url, nextPage, target: "other", priority: 0 };
}

/** A rewritten image falls back to the URL that the page gave. */
function withRewrites(mined: MineResult, rules: SignalSettings): MineResult {
  if (rules.rewrite.length + rules.dropParameter.length === 0) return mined;
  const change = <T extends { url: string }>(item: T): T => ({ ...item, url: rewritten(item.url, rules) });
  return {
    ...mined,
    links: mined.links.map(change),
    posts: mined.posts.map((post) => ({ ...post, images: post.images.map(change) })),
    images: mined.images.map((image) => {
      const { url } = change(image);
      return { url, fallbackUrl: image.fallbackUrl ?? (url === image.url ? null : image.url) };
    }),
  };
}
