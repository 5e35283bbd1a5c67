import type { PagePosts, Post } from "../schemas/records/posts.ts";
import type { Catalog } from "./catalog.ts";

type PageFields = Omit<PagePosts, "posts" | "site" | "url" | "threadId" | "fetchedAt" | "generation">;

export type PostRow = Pick<PagePosts, "url" | "site" | "threadId"> &
  PageFields &
  Omit<Post, "images"> & { imageUrls: string[]; fetchedAt: string };

type Stored = Pick<PagePosts, "url" | "site" | "threadId" | "fetchedAt"> & { json: string; pageJson: string };

const COLUMNS = "url, site, threadId, fetchedAt, kept.json, pageJson";

function rowOf({ url, site, threadId, fetchedAt, json, pageJson }: Stored): PostRow {
  const { id, images, ...post }: Post = JSON.parse(json);
  const page: PageFields = JSON.parse(pageJson);
  const imageUrls = images.map((image) => image.url);
  return { id, url, site, threadId, ...page, ...post, imageUrls, fetchedAt: new Date(fetchedAt).toISOString() };
}

/** By site, thread, page and position. With no sites named, of all. */
export function* postRows({ sql }: Catalog, sites: string[] = []): Generator<PostRow> {
  const where = sites.length > 0 ? "WHERE site IN (SELECT value FROM json_each(:sites))" : "";
  const query = sql<Stored>(
    `SELECT ${COLUMNS} FROM kept_posts kept ${where} ORDER BY site, threadId, length(url), url, row`,
  );
  for (const stored of query.iterate({ sites: JSON.stringify(sites) })) yield rowOf(stored);
}

export function postWithId({ sql }: Catalog, id: string): PostRow | undefined {
  // The view starts from pages, so it is told which page to look at.
  const stored = sql<Stored>(
    `SELECT ${COLUMNS} FROM posts CROSS JOIN kept_posts kept USING (page, row) WHERE posts.id = ?`,
  ).get(id);
  return stored && rowOf(stored);
}
