import type { PostRow } from "./posts.ts";

export type ThreadPost = Omit<PostRow, "site" | "threadId" | "title">;

export interface ThreadRow {
  id: string;
  /** Of its first stored page. */
  url: string;
  site: string;
  title: string | null;
  posts: ThreadPost[];
}

/** Gathers posts that come thread by thread. */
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
