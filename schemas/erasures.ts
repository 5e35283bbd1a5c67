import { idOf } from "./ids.ts";
import type { Post } from "./records/posts.ts";
import { cleanUrl, urlKey } from "./url.ts";

/** Stands for the site of an author who is erased from every site. */
export const ANY_SITE = "*";

/** One spelling for a name, whatever its case, spacing or leading `@`, and for a profile's URL. */
export function personKey(nameOrUrl: string): string {
  const url = cleanUrl(nameOrUrl);
  if (url) return urlKey(url).replace(/\/$/, "");
  return nameOrUrl.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim().replace(/^@/, "");
}

/** What a project must never hold again. It knows each only by a mark: a hash, salted with the project's id. */
export class Erasures {
  salt = "";
  /** The offset of the latest erasure in `settings`, or 0. A view's cache belongs to one epoch. */
  epoch = 0;
  readonly marks = new Set<string>();

  siteMark(site: string): string {
    return idOf(this.salt, "site", site);
  }

  urlMark(url: string): string {
    return idOf(this.salt, "url", urlKey(url));
  }

  authorMark(site: string, nameOrUrl: string): string {
    return idOf(this.salt, "author", site, personKey(nameOrUrl));
  }

  postMark(id: string): string {
    return idOf(this.salt, "post", id);
  }

  hasSite(site: string): boolean {
    return this.marks.size > 0 && this.marks.has(this.siteMark(site));
  }

  hasUrl(url: string): boolean {
    return this.marks.size > 0 && this.marks.has(this.urlMark(url));
  }

  hasPostId(id: string): boolean {
    return this.marks.has(this.postMark(id));
  }

  hasPost(site: string, { id, author, authorUrl }: Pick<Post, "id" | "author" | "authorUrl">): boolean {
    const isErased = (person: string | null): boolean =>
      !!person && [site, ANY_SITE].some((scope) => this.marks.has(this.authorMark(scope, person)));
    return this.hasPostId(id) || isErased(author) || isErased(authorUrl);
  }
}
