import type { PostRow } from "./posts.ts";

export type ChunkRow = Pick<PostRow, "id" | "threadId" | "url" | "site" | "title" | "author" | "date" | "text"> & {
  postId: string;
  /** Counts the chunks of one post from 0. */
  chunk: number;
  /** Where `text` lies in the post's text, in UTF-16 code units. */
  start: number;
  end: number;
};

export interface Chunking {
  chunkSize: number;
  chunkOverlap: number;
}

/** Where a text may be cut, best first: after a paragraph, a line, a sentence, a word. */
const BREAKS = [/\n\n+/g, /\n/g, /[.!?…]["'”’)]*\s+|[。！？]/g, /\s+/g];

/** A chunk never spans two posts, so it has one author and one date. */
export function chunkRows(post: PostRow, chunking: Chunking): ChunkRow[] {
  const { id: postId, threadId, url, site, title, author, date } = post;
  return spansOf(post.text, chunking).map(([start, end], chunk) => {
    const text = post.text.slice(start, end);
    return { id: `${postId}-${chunk}`, postId, threadId, url, site, title, author, date, chunk, start, end, text };
  });
}

export function spansOf(text: string, { chunkSize, chunkOverlap }: Chunking): [number, number][] {
  const spans: [number, number][] = [];
  for (let start = 0, end = 0; end < text.length; start = cut(text, end - chunkOverlap, end, 0)) {
    const limit = start + chunkSize;
    end = limit >= text.length ? text.length : cut(text, Math.floor(limit - chunkSize / 2) + 2, limit, -1);
    const chunk = text.slice(start, end);
    if (chunk.trim()) spans.push([end - chunk.trimStart().length, start + chunk.trimEnd().length]);
  }
  return spans;
}

/** The first (0) or last (-1) break of the best kind in a range. Else `to`, but never inside a surrogate pair. */
function cut(text: string, from: number, to: number, which: 0 | -1): number {
  if (to >= text.length) return to;
  const window = text.slice(from, to);
  for (const pattern of BREAKS) {
    const ends = [...window.matchAll(pattern)].map((match) => from + match.index + match[0].length);
    const end = (which === 0 ? ends.filter((at) => at < to) : ends).at(which);
    if (end !== undefined) return end;
  }
  return /[\udc00-\udfff]/.test(text.charAt(to)) ? to - 1 : to;
}
