import type { Post, PostImage } from "../schemas/records/posts.ts";
import type { Node } from "./html/tree.ts";

export type DraftImage = PostImage & { fallbackUrl: string | null };

/** A post as found, before it has an id, a position and keywords. */
export type Draft = Pick<
  Post,
  "text" | "quotes" | "author" | "authorUrl" | "date" | "dateText" | "permalink" | "media"
> & {
  /** The site's own id for the post. */
  nativeId: string | null;
  /** The date was worked out from the time of the fetch, so another fetch may give another. */
  dateIsRelative: boolean;
  images: DraftImage[];
};

export const EMPTY_DRAFT: Draft = {
  text: "",
  quotes: [],
  author: null,
  authorUrl: null,
  date: null,
  dateText: null,
  dateIsRelative: false,
  permalink: null,
  nativeId: null,
  images: [],
  media: [],
};

export const hasContent = (draft: Draft): boolean => draft.text !== "" || draft.images.length + draft.media.length > 0;

/** Where one post lies in the page. */
export interface Region {
  body: Node;
  /** The range of nodes that holds the body with its author, date and buttons. */
  start: number;
  end: number;
  /** Set if a recipe has selectors for them. */
  author?: Node | undefined;
  date?: Node | undefined;
  remove?: ((node: Node) => boolean) | undefined;
}

export type Range = Pick<Region, "start" | "end">;

/** What a strategy found, or null. `note` describes the find, or says why there is none. */
export type StrategyResult<T> = { found: T; note: string } | { found: null; note: string };

export const notFound = (note: string): { found: null; note: string } => ({ found: null, note });
