import { idOf } from "./ids.ts";
import type { PagePosts, Post } from "./records/posts.ts";
import { floatsByItem, type Vectors } from "./records/vectors.ts";
import { cleanUrl, urlKey } from "./url.ts";

/** Stands for the site of an author who is erased from every site. */
export const ANY_SITE = "*";

/** One spelling for a name, whatever its case, spacing or leading `@`, and for a profile's URL. */
export function personKey(nameOrUrl: string): string {
  const url = cleanUrl(nameOrUrl);
  if (url) return urlKey(url).replace(/\/$/, "");
  return nameOrUrl.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim().replace(/^@/, "");
}

/** What `forget` has erased. Each item is known only by its mark: a hash, salted with the project's id. */
export class Erasures {
  salt = "";
  /** The offset of the latest erasure in `settings`, or 0. A view's cache is valid for one revision. */
  revision = 0;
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

/**
 * What `forget` does to a topic's records. Either `isErased` says whether a record goes as a whole, or `redact` gives
 * what stays of it: the same object, a copy with less in it, or null. `forget` appends such a copy to the topic again.
 */
export type ErasureRule<T> = (
  | { isErased(value: T, erasures: Erasures): boolean }
  | { redact(value: T, erasures: Erasures): T | null }
) & {
  /** The blobs that exist for the record's sake. Each is deleted once no remaining record names it. */
  blobs?(value: T): string[];
  /** For a result about an image's bytes. It goes when the download that it was made from does, or its original. */
  madeFrom?(value: T): { sha256: string; url: string; duplicateOf?: string | null };
  /** An erased record is still written, and is skipped when read. */
  writtenAnyway?: true;
};

export function isOfErasedSource({ site, url }: { site?: string; url?: string }, erasures: Erasures): boolean {
  return (!!site && erasures.hasSite(site)) || (!!url && erasures.hasUrl(url));
}

export function redactPosts(page: PagePosts, erasures: Erasures): PagePosts | null {
  if (isOfErasedSource(page, erasures)) return null;
  const posts = page.posts.filter((post) => !erasures.hasPost(page.site, post));
  return posts.length === page.posts.length ? page : { ...page, posts, title: posts.length > 0 ? page.title : null };
}

export function redactVectors(page: Vectors, erasures: Erasures): Vectors | null {
  if (isOfErasedSource(page, erasures)) return null;
  const kept = floatsByItem(page).filter(({ item: { postId } }) => !postId || !erasures.hasPostId(postId));
  if (kept.length === page.items.length) return page;
  return { ...page, items: kept.map(({ item }) => item), floats: Buffer.concat(kept.map(({ floats }) => floats)) };
}
