import { array, boolean, type Infer, int, long, nullable, record, string, timestamp, withDefault } from "../avro.ts";

/** The strategies for finding posts, in order of precedence. */
export const STRATEGIES = ["module", "recipe", "json-ld", "microdata", "engine", "induction", "article"] as const;
export type Strategy = (typeof STRATEGIES)[number];

export const PostImage = record("PostImage", {
  url: string,
  alt: nullable(string),
  caption: nullable(string),
});
export type PostImage = Infer<typeof PostImage>;

/** A quotation within a post's text, in UTF-16 code units. */
export const Quote = record("Quote", { start: int, end: int });
export type Quote = Infer<typeof Quote>;

export const Post = record("Post", {
  /** From the site, the thread and the native id (failing that: author, date and text); never from the position. */
  id: string,
  position: int,
  text: string,
  quotes: array(Quote),
  author: nullable(string),
  authorUrl: nullable(string),
  /** ISO 8601. */
  date: nullable(string),
  dateText: nullable(string),
  permalink: nullable(string),
  keywords: array(string),
  images: array(PostImage),
  /** Video and audio, which are not downloaded. */
  media: array(string),
  contentHash: string,
  /** One of `STRATEGIES`. */
  foundBy: withDefault(string, ""),
});
export type Post = Infer<typeof Post>;

/** All the kept posts of one page. It replaces the page's earlier record, and an empty one deletes. */
export const PagePosts = record("PagePosts", {
  site: string,
  url: string,
  threadId: string,
  title: nullable(string),
  posts: array(Post),
  /** The page was fetched with the user's own cookies or headers. */
  signedIn: withDefault(boolean, false),
  fetchedAt: timestamp,
  generation: long,
});
export type PagePosts = Infer<typeof PagePosts>;

/** A post's ISO 8601 date in milliseconds since 1970. One with no zone counts as UTC, so that every machine agrees. */
export function timeOf(date: string | null): number | null {
  const time = date ? Date.parse(/T[\d:.]+$/.test(date) ? `${date}Z` : date) : Number.NaN;
  return Number.isNaN(time) ? null : time;
}
