import type { Catalog } from "../../dataset/catalog/catalog.ts";
import type { Post } from "../../schemas/records/posts.ts";
import type { Excerpt, Paged, ThreadPost } from "../api.ts";
import { imagesIn } from "./images.ts";
import { paginate, parseCursor, type QueryParameters } from "./pagination.ts";

const THREADS_PER_PAGE = 30;
const POSTS_PER_PAGE = 50;
const EXCERPT_LENGTH = 300;

type Stored = { row: number; length: number; url: string; json: string; title: string | null };

/** The order is that of the exports. */
const POSTS = `SELECT row, length(url) AS length, url, json, pageJson ->> 'title' AS title FROM kept_posts
  WHERE site = ? AND threadId = ? AND length(url) >= ? AND (length(url), url, row) > (?, ?, ?)
  ORDER BY length(url), url, row`;

/** Newest first, by when each thread's first page entered the catalog. */
export function threads({ sql }: Catalog, { site, after }: QueryParameters): Paged<Excerpt> {
  const [before] = parseCursor(after, [Number.MAX_SAFE_INTEGER]);
  const firstPages = sql<{ row: number; site: string; threadId: string }>(
    `SELECT row, site, threadId FROM pages page
     WHERE row < :before AND posts > 0 AND (:site IS NULL OR site = :site) AND url = (
       SELECT url FROM pages WHERE site = page.site AND threadId = page.threadId AND posts > 0
       ORDER BY length(url), url LIMIT 1
     ) ORDER BY row DESC`,
  ).iterate({ before, site: site || null });
  const count = sql<number>("SELECT count(*) FROM kept_posts WHERE site = ? AND threadId = ?").pluck();

  return paginate(firstPages, THREADS_PER_PAGE, {
    cursorOf: ({ row }) => [row],
    toRow({ site, threadId }) {
      const first = sql<Stored>(POSTS).get(site, threadId, 0, 0, "", 0);
      if (!first) return undefined;
      const { id: postId, author, date, text }: Post = JSON.parse(first.json);
      const excerpt = { title: first.title, author, date, text: text.slice(0, EXCERPT_LENGTH) };
      return { site, threadId, postId, ...excerpt, posts: count.get(site, threadId) ?? 0 };
    },
  });
}

/** From the start, or from the page that holds the post `at`. */
export function thread(
  catalog: Catalog,
  { site = "", threadId = "", at = "", after }: QueryParameters,
): Paged<ThreadPost> {
  const { sql } = catalog;
  const target = sql<Pick<Stored, "row" | "length" | "url">>(
    "SELECT row, length(url) AS length, url FROM posts CROSS JOIN kept_posts USING (page, row) WHERE posts.id = ?",
  ).get(at);
  // A crawled page can hold more posts than one page of results, and the target must be in the first of those.
  const cursor = parseCursor(after, target ? [target.length, target.url, target.row - POSTS_PER_PAGE / 2] : [0, "", 0]);

  return paginate(sql<Stored>(POSTS).iterate(site, threadId, cursor[0], ...cursor), POSTS_PER_PAGE, {
    cursorOf: ({ length, url, row }) => [length, url, row],
    toRow({ url, title, json }) {
      const { id, author, date, dateText, text, quotes, keywords, images, permalink }: Post = JSON.parse(json);
      const pictures = imagesIn(catalog, id, images);
      return { id, url: permalink ?? url, title, author, date: date ?? dateText, text, quotes, keywords, pictures };
    },
  });
}
