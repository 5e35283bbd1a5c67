import { cleanUrl, originOf } from "../schemas/url.ts";
import { parse } from "./html/parse.ts";
import type { Tree } from "./html/tree.ts";
import { type Item, jsonLdItems } from "./json-ld.ts";
import { DAY_FIRST_COUNTRY } from "./tables/date-words.ts";
import type { DateContext } from "./text/dates.ts";

export interface PageSource {
  url: string;
  html: string;
  fetchedAt: number;
}

/** A path that parsing and cleaning would leave as it is, like those of most links. */
const PLAIN_PATH = /^(?:\/[\w-][\w.-]*)+\/?$/;

/** One page, parsed once, and what it declares about itself. */
export class ParsedPage {
  readonly url: string;
  readonly tree: Tree;
  readonly base: string;
  readonly dates: DateContext;
  /** The first `<meta>` of each name, property or itemprop, in lower case. */
  readonly meta = new Map<string, string>();
  readonly items: Item[];
  private readonly origin: string;
  private readonly resolved = new Map<string, string | null>();

  constructor({ url, html, fetchedAt }: PageSource) {
    this.url = url;
    this.tree = parse(html);
    const base = this.tree.tagged("base").find((node) => node.attr("href"));
    this.base = cleanUrl(base?.attr("href") ?? "", url) ?? url;
    this.origin = originOf(this.base);
    for (const node of this.tree.tagged("meta")) {
      const name = (node.attr("property") ?? node.attr("name") ?? node.itemprop).toLowerCase();
      const content = node.attr("content")?.trim();
      if (name && content && !this.meta.has(name)) this.meta.set(name, content);
    }
    this.items = jsonLdItems(this.tree);
    const language = this.tree.tagged("html")[0]?.attr("lang") || "en";
    const dayFirst =
      !/^en/i.test(language) || [language, new URL(url).hostname].some((name) => DAY_FIRST_COUNTRY.test(name));
    this.dates = { now: fetchedAt, dayFirst };
  }

  resolve(reference: string | undefined): string | null {
    if (!reference) return null;
    const path = reference.startsWith(this.origin) ? reference.slice(this.origin.length) : reference;
    if (PLAIN_PATH.test(path)) return this.origin + path;
    let url = this.resolved.get(reference);
    if (url === undefined) {
      url = cleanUrl(reference, this.base);
      this.resolved.set(reference, url);
    }
    return url;
  }

  /** The URL of `<link rel=…>`. */
  linked(rel: string): string | null {
    const link = this.tree.tagged("link").find((node) => node.attr("rel") === rel);
    return this.resolve(link?.attr("href"));
  }

  firstMeta(names: string[]): string | undefined {
    return names.map((name) => this.meta.get(name)).find(Boolean);
  }
}
