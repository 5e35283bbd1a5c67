// Anonymises rows for `--share`. Ids, URLs, sites and authors become HMACs under the project's key, so rows can still
// be joined, and free text is scrubbed. Every field is listed by name, so that a new one is not shared until reviewed.
import { createHmac, createSecretKey, type KeyObject, randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Project } from "../../../project/open.ts";
import { personKey } from "../../../schemas/erasures.ts";
import { settingsChange } from "../../../schemas/records/settings.ts";
import { cleanUrl, urlKey } from "../../../schemas/url.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import type { ImageRow } from "../../rows/images.ts";
import type { PostRow } from "../../rows/posts.ts";
import type { RejectionRow } from "../../rows/rejections.ts";
import { AuthorNames } from "./names.ts";
import { type QuotedText, scrub } from "./text.ts";

/** The key is created on first use. If two processes create one at once, both use the first in the log. */
export async function openSharing({ topics, settings }: Project, catalog: Catalog): Promise<Sharing> {
  if (!settings.state.sharingKey) {
    await topics.append({ settings: [settingsChange({ sharingKey: randomBytes(32).toString("hex") })] });
    await settings.catchUp();
  }
  return new Sharing(settings.state.sharingKey as string, new AuthorNames(catalog));
}

export class Sharing {
  readonly #key: KeyObject;
  readonly #names: Pick<AuthorNames, "find">;
  /** Sites, threads, pages and authors repeat from row to row. */
  readonly #recent = new LRUCache<string, string>({ max: 20_000 });

  constructor(key: string, names: Pick<AuthorNames, "find">) {
    this.#key = createSecretKey(key, "hex");
    this.#names = names;
  }

  post(row: PostRow): PostRow {
    const { site, threadId, position, date, keywords, foundBy, signedIn, fetchedAt } = row;
    const { text, quotes } = this.#scrub(row, row);
    return {
      id: this.#hash("id", row.id, 32),
      url: this.#url(row.url),
      site: this.site(site),
      threadId: this.#cached("id", threadId, () => this.#hash("id", threadId, 32)),
      title: this.#cached(`title ${threadId}`, row.title ?? "", () => this.#line(row.title, row) ?? "") || null,
      position,
      text,
      quotes,
      author: row.author && this.#person(site, row.author),
      authorUrl: row.authorUrl && this.#url(row.authorUrl),
      date,
      dateText: this.#line(row.dateText, row),
      permalink: row.permalink && `url-${this.#hash("permalink", row.permalink, 20)}`,
      imageUrls: row.imageUrls.map((url) => this.#url(url)),
      media: row.media.map((url) => this.#url(url)),
      contentHash: this.#hash("bytes", row.contentHash, 64),
      keywords,
      foundBy,
      signedIn,
      fetchedAt,
    };
  }

  image(row: ImageRow, post: PostRow | undefined): ImageRow {
    const { site, bytes, format, width, height, signedIn } = row;
    const thread = { site, threadId: post?.threadId ?? "" };
    return {
      url: this.#url(row.url),
      site: this.site(site),
      pageUrl: row.pageUrl && this.#url(row.pageUrl),
      postId: row.postId && this.#hash("id", row.postId, 32),
      alt: this.#line(row.alt, thread),
      caption: this.#line(row.caption, thread),
      sha256: this.#hash("bytes", row.sha256, 64),
      ...{ bytes, format, width, height, signedIn },
      phash: this.#hash("phash", row.phash, 16),
      blobKey: "",
      thumbnailKey: "",
      duplicateOf: row.duplicateOf && this.#hash("bytes", row.duplicateOf, 64),
      faces: row.faces?.map((face) => ({ ...face, landmarks: [], crop: null })) ?? null,
    };
  }

  /** `detail` is dropped, since it may quote a URL or a server's response. */
  rejection({ url, reason, site, kind }: RejectionRow): RejectionRow {
    return { url: this.#url(url), reason, detail: "", site: this.site(site), kind };
  }

  site(site: string): string {
    return site && `site-${this.#cached("site", site, () => this.#hash("site", site, 12))}`;
  }

  /** One name on two sites gets two hashes, so that a person cannot be followed from one to the other. */
  #person(site: string, name: string): string {
    return this.#cached(
      `person ${site}`,
      name,
      () => `user-${this.#hash("person", `${site}\0${personKey(name)}`, 12)}`,
    );
  }

  #url(url: string): string {
    return this.#cached("url", url, () => {
      const clean = cleanUrl(url);
      return `url-${this.#hash("url", clean ? urlKey(clean) : url, 20)}`;
    });
  }

  #scrub(content: QuotedText, { site, threadId }: Pick<PostRow, "site" | "threadId">): QuotedText {
    const replacers = { person: (name: string) => this.#person(site, name), url: (url: string) => this.#url(url) };
    return scrub(content, this.#names.find(content.text, site, threadId), replacers);
  }

  #line(text: string | null, thread: Pick<PostRow, "site" | "threadId">): string | null {
    return text && this.#scrub({ text, quotes: [] }, thread).text;
  }

  #cached(kind: string, value: string, make: () => string): string {
    const key = `${kind}\0${value}`;
    const known = this.#recent.get(key);
    if (known !== undefined) return known;
    const made = make();
    this.#recent.set(key, made);
    return made;
  }

  #hash(kind: string, value: string, digits: number): string {
    return createHmac("sha256", this.#key).update(`${kind}\0${value}`).digest("hex").slice(0, digits);
  }
}
