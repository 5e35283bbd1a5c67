import type { PagePosts, Post } from "../../schemas/records/posts.ts";
import type { Catalog } from "../catalog/catalog.ts";

type PageFields = Omit<PagePosts, "posts" | "site" | "url" | "threadId" | "fetchedAt" | "generation">;

export type PostRow = Pick<PagePosts, "url" | "site" | "threadId"> &
  PageFields &
  Omit<Post, "images"> & { imageUrls: string[]; fetchedAt: string };

type PageOfRow = Pick<PostRow, "url" | "site" | "threadId" | "fetchedAt" | keyof PageFields>;

function pageAt({ sql }: Catalog, row: number): PageOfRow {
  type Stored = Pick<PagePosts, "url" | "site" | "threadId" | "fetchedAt"> & { json: string };
  const query = sql<Stored>("SELECT url, site, threadId, fetchedAt, json FROM pages WHERE row = ?");
  const { json, fetchedAt, ...page } = query.get(row) as Stored;
  return { ...page, ...(JSON.parse(json) as PageFields), fetchedAt: new Date(fetchedAt).toISOString() };
}

/** Field by field, because spreading objects costs several times as much as parsing them. */
function rowOf(page: PageOfRow, json: string): PostRow {
  const post: Post = JSON.parse(json);
  return {
    id: post.id,
    url: page.url,
    site: page.site,
    threadId: page.threadId,
    title: page.title,
    position: post.position,
    author: post.author,
    authorUrl: post.authorUrl,
    date: post.date,
    dateText: post.dateText,
    text: post.text,
    quotes: post.quotes,
    keywords: post.keywords,
    imageUrls: post.images.map((image) => image.url),
    media: post.media,
    permalink: post.permalink,
    contentHash: post.contentHash,
    foundBy: post.foundBy,
    signedIn: page.signedIn,
    fetchedAt: page.fetchedAt,
  };
}

/** Sorted by site, thread, page and position. An empty `sites` means all. */
export function* postRows(catalog: Catalog, sites: string[] = []): Generator<PostRow> {
  const where = sites.length > 0 ? "WHERE site IN (SELECT value FROM json_each(:sites))" : "";
  const query = catalog.sql<[number, string]>(
    `SELECT page, json FROM kept_posts ${where} ORDER BY site, threadId, length(url), url, row`,
  );
  let last: { row: number; page: PageOfRow } | undefined;
  for (const [row, json] of query.raw().iterate({ sites: JSON.stringify(sites) })) {
    if (last?.row !== row) last = { row, page: pageAt(catalog, row) };
    yield rowOf(last.page, json);
  }
}

export function postWithId(catalog: Catalog, id: string): PostRow | undefined {
  // The view's join starts from pages, so the query supplies the page to avoid a scan.
  const stored = catalog
    .sql<{ page: number; json: string }>(
      "SELECT kept.page, kept.json FROM posts CROSS JOIN kept_posts kept USING (page, row) WHERE posts.id = ?",
    )
    .get(id);
  return stored && rowOf(pageAt(catalog, stored.page), stored.json);
}

export type ThreadPost = Omit<PostRow, "site" | "threadId" | "title">;

export interface ThreadRow {
  id: string;
  /** The URL of its first stored page. */
  url: string;
  site: string;
  title: string | null;
  posts: ThreadPost[];
}

/** Groups posts that are already sorted by thread. */
export function* byThread(posts: Iterable<PostRow>): Generator<[PostRow, ...PostRow[]]> {
  let thread: [PostRow, ...PostRow[]] | null = null;
  for (const post of posts) {
    if (thread && thread[0].threadId === post.threadId) thread.push(post);
    else {
      if (thread) yield thread;
      thread = [post];
    }
  }
  if (thread) yield thread;
}

export function threadRow(posts: [PostRow, ...PostRow[]]): ThreadRow {
  const [{ threadId: id, url, site, title }] = posts;
  return { id, url, site, title, posts: posts.map(({ site: _s, threadId: _i, title: _t, ...post }) => post) };
}
