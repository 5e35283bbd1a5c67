import { type Avro, array, boolean, int, long, map, nullable, string, timestamp, word } from "../../schemas/avro.ts";
import { REASON_NAMES } from "../../schemas/reasons.ts";
import { Face } from "../../schemas/records/images.ts";
import { Quote } from "../../schemas/records/posts.ts";
import type { ChunkRow } from "./chunks.ts";
import type { ImageRow } from "./images.ts";
import type { PageRow } from "./pages.ts";
import type { PostRow, ThreadPost, ThreadRow } from "./posts.ts";
import type { RejectionRow } from "./rejections.ts";

/** The columns of a row, in order, each with its type. */
export type Fields<Row = Record<string, unknown>> = { [K in keyof Row]-?: Avro<Row[K]> };

/** ISO 8601 text in a row, and a timestamp where the format has one. */
const time: Avro<string> = { json: timestamp.json };
const text = nullable(string);

const threadPost: Fields<ThreadPost> = {
  id: string,
  url: string,
  position: int,
  author: text,
  authorUrl: text,
  date: nullable(time),
  dateText: text,
  text: string,
  quotes: array(Quote),
  keywords: array(string),
  imageUrls: array(string),
  media: array(string),
  permalink: text,
  contentHash: string,
  foundBy: string,
  signedIn: boolean,
  fetchedAt: time,
};

const thread = { id: string, url: string, site: string };
const posts: Fields<PostRow> = { ...thread, threadId: string, title: text, ...threadPost };

const postsOfThread = {
  type: "record",
  fields: Object.entries(threadPost).map(([name, { json }]) => ({ name, type: json })),
};
const threads: Fields<ThreadRow> = { ...thread, title: text, posts: array({ json: postsOfThread }) };

const chunks: Fields<ChunkRow> = {
  id: string,
  postId: string,
  threadId: string,
  url: string,
  site: string,
  title: text,
  author: text,
  date: nullable(time),
  chunk: int,
  start: int,
  end: int,
  text: string,
};

const images: Fields<ImageRow> = {
  url: string,
  site: string,
  pageUrl: text,
  postId: text,
  alt: text,
  caption: text,
  sha256: string,
  bytes: long,
  format: string,
  width: int,
  height: int,
  phash: string,
  blobKey: string,
  thumbnailKey: string,
  duplicateOf: text,
  faces: nullable(array(Face)),
  signedIn: boolean,
};

const pages: Fields<PageRow> = {
  ...thread,
  status: int,
  headers: map(string),
  signedIn: boolean,
  fetchedAt: time,
  html: string,
};

const rejections: Fields<RejectionRow> = {
  url: string,
  reason: word(REASON_NAMES),
  detail: string,
  site: string,
  kind: string,
};

export const FIELDS = { posts, threads, chunks, images, pages, rejections };
