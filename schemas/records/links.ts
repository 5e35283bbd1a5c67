import { array, boolean, type Infer, int, nullable, record, string, timestamp, withDefault } from "../avro.ts";

export type PageKind = "listing" | "thread" | "article" | "other";

export const Link = record("Link", {
  url: string,
  /** The next page of the same thread or listing, which costs no depth. */
  nextPage: boolean,
  /** What the link seems to lead to: `listing`, `thread` or `other`. */
  target: string,
  /** Among links of one depth, a higher priority is fetched first. */
  priority: int,
});
export type Link = Infer<typeof Link>;

export const ImageLink = record("ImageLink", {
  url: string,
  /** The scaled copy that the page shows, fetched when `url` is only a guess at the full size and fails. */
  fallbackUrl: nullable(string),
});
export type ImageLink = Infer<typeof ImageLink>;

/** What the miner tells the frontier about one page. All URLs are clean, and the links stay within the site. */
export const Mined = record("Mined", {
  url: string,
  /** `listing`, `thread`, `article` or `other`. */
  pageKind: string,
  keptPosts: int,
  links: array(Link),
  images: array(ImageLink),
  /** Indexes into `links` of the items that the page lists, such as a board's threads. */
  listed: array(int),
  feeds: array(string),
  /** The page asks that its links not be followed. */
  nofollow: withDefault(boolean, false),
  /** The kind of placeholder page: a `shell` for scripts to fill, a `login` form, or a notice that it is `gone`. */
  standIn: nullable(string),
  rendered: withDefault(boolean, false),
  /** This refetch found nothing that may replace the earlier posts, so `keptPosts` is ignored. */
  keepsEarlier: withDefault(boolean, false),
  /** A content digest: equal for pages with the same content. */
  gist: nullable(string),
  newestPostAt: nullable(timestamp),
  /** Found by a replay, so new URLs are parked until the next crawl. */
  replayed: boolean,
});
export type Mined = Infer<typeof Mined>;

export const NOTHING_MINED: Omit<Mined, "url" | "replayed"> = {
  pageKind: "other",
  keptPosts: 0,
  links: [],
  images: [],
  listed: [],
  feeds: [],
  nofollow: false,
  standIn: null,
  rendered: false,
  keepsEarlier: false,
  gist: null,
  newestPostAt: null,
};
