import { idOf, sha256, urlId } from "../../schemas/ids.ts";
import type { Refusal } from "../../schemas/reasons/index.ts";
import type { ImageLink, Link } from "../../schemas/records/links.ts";
import type { Post } from "../../schemas/records/posts.ts";
import type { Settings } from "../../schemas/settings/index.ts";
import { cleanUrl, siteOf } from "../../schemas/url.ts";
import { Hint } from "./html/hints.ts";
import { parse } from "./html/parse.ts";
import { lineOf, proseOf } from "./html/text.ts";
import type { Node } from "./html/tree.ts";
import { keywordMatcher } from "./keywords.ts";

export type MiningSettings = Pick<Settings, "keywords" | "images">;

export interface MineResult {
  pageKind: string;
  threadId: string;
  title: string | null;
  posts: Post[];
  links: Link[];
  images: ImageLink[];
  /** Why no post is kept. */
  refusal: Refusal | null;
}

/** Takes the page's articles, or failing that its main text, as posts. */
export function minePage(page: { url: string; html: string; fetchedAt: number }, settings: MiningSettings): MineResult {
  const tree = parse(page.html);
  const base = cleanUrl(tree.tagged("base")[0]?.attr("href") ?? "", page.url) ?? page.url;
  const urlOf = (node: Node, name: string): string[] => {
    const url = node.attr(name) && cleanUrl(node.attr(name) ?? "", base);
    return url ? [url] : [];
  };
  const [heading] = tree.tagged("h1");
  const title = heading ? lineOf(heading) : null;
  const threadId = urlId(page.url);
  const matches = keywordMatcher(settings.keywords);
  const articles = tree.tagged("article").filter((node) => !node.parent?.closest(({ tag }) => tag === "article"));
  const found = new Map<string, Post>();
  for (const node of articles.length > 0 ? articles : [tree.tagged("main")[0] ?? tree.root]) {
    const { text } = proseOf(node, (part) => part.tag === "nav" || (part.hints & Hint.signature) !== 0);
    const name = node.find((part) => (part.hints & Hint.author) !== 0 && part.chars > 0 && part.chars < 40);
    const time = node.find(({ tag }) => tag === "time");
    const id = idOf(threadId, node.id, text);
    const shown = tree
      .tagged("img")
      .filter((image) => node.contains(image) && !(image.hints & (Hint.avatar | Hint.smiley)));
    if (!text) continue;
    found.set(id, {
      id,
      position: found.size + 1,
      text,
      author: name ? lineOf(name) : null,
      authorUrl: null,
      date: time?.attr("datetime") ?? null,
      dateText: time ? lineOf(time) : null,
      keywords: matches(`${title ?? ""}\n${text}`),
      images: shown.flatMap((image) => urlOf(image, "src").map((url) => ({ url, alt: image.attr("alt") || null }))),
      contentHash: sha256(text),
    });
  }
  const all = [...found.values()];
  const posts = settings.keywords.length === 0 || all.some((post) => post.keywords.length > 0) ? all : [];
  const links = [...new Set(tree.tagged("a").flatMap((anchor) => urlOf(anchor, "href")))]
    .filter((url) => siteOf(url) === siteOf(page.url))
    .map((url) => ({ url, nextPage: false, target: "other", priority: 0 }));
  const imageUrls = new Set(
    settings.images === "none" ? [] : posts.flatMap((post) => post.images.map(({ url }) => url)),
  );
  return {
    pageKind: all.length > 1 ? "thread" : "other",
    threadId,
    title,
    posts,
    links,
    images: [...imageUrls].map((url) => ({ url, fallbackUrl: null })),
    refusal:
      posts.length > 0 ? null : { reason: all.length > 0 ? "no-keyword" : "no-posts", detail: `${all.length} posts` },
  };
}
