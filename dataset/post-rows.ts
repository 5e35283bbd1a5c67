import type { PagePosts, Post } from "../schemas/records/posts.ts";
import type { Catalog } from "./catalog.ts";

type PageFields = Omit<PagePosts, "posts" | "site" | "url" | "threadId" | "fetchedAt" | "generation">;

export type PostRow = Pick<PagePosts, "url" | "site" | "threadId"> &
  PageFields &
  Omit<Post, "images"> & { imageUrls: string[]; fetchedAt: string };

/** By site, thread, page and position. */
export function* postRows({ sql }: Catalog): Generator<PostRow> {
  type Stored = Pick<PagePosts, "url" | "site" | "threadId" | "fetchedAt"> & { json: string; pageJson: string };
  const query = sql<Stored>(
    "SELECT url, site, threadId, fetchedAt, json, pageJson FROM kept_posts ORDER BY site, threadId, length(url), url, row",
  );
  for (const { url, site, threadId, fetchedAt, json, pageJson } of query.iterate()) {
    const { id, images, ...post }: Post = JSON.parse(json);
    const page: PageFields = JSON.parse(pageJson);
    const imageUrls = images.map((image) => image.url);
    yield { id, url, site, threadId, ...page, ...post, imageUrls, fetchedAt: new Date(fetchedAt).toISOString() };
  }
}
