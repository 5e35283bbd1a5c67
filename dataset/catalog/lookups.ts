import type { Catalog } from "./catalog.ts";

/** The miner's rejection reasons that mean a page has opted out. */
const OPT_OUTS = ["noindex", "noai", "tdm-reserved", "content-signal"];

export function isExamined({ sql }: Catalog, sha256: string): boolean {
  return !!sql("SELECT 1 FROM detections WHERE sha256 = ? AND faces IS NOT NULL").get(sha256);
}

/** The time of the fetch that a page's posts were mined from. */
export function minedAt({ sql }: Catalog, pageId: string): number | undefined {
  return sql<{ fetchedAt: number }>("SELECT fetchedAt FROM pages WHERE id = ? AND posts > 0").get(pageId)?.fetchedAt;
}

export function hasOptedOut(catalog: Catalog, pageId: string): boolean {
  const rejections = catalog.sql<{ reason: string }>("SELECT reason FROM rejections WHERE subject = ?").all(pageId);
  return rejections.some(({ reason }) => OPT_OUTS.includes(reason)) && minedAt(catalog, pageId) === undefined;
}

/** A page's title and the text of its posts. */
export function wordsOfPage({ sql }: Catalog, pageId: string): string {
  const row = sql<{ words: string | null }>(
    `SELECT concat_ws(char(10), pages.json ->> 'title', group_concat(posts.json ->> 'text', char(10))) AS words
     FROM pages JOIN posts ON page = pages.row WHERE pages.id = ?`,
  ).get(pageId);
  return row?.words ?? "";
}

export function authorsOf({ sql }: Catalog, site: string, threadId?: string): string[] {
  return sql<string>(
    `SELECT DISTINCT posts.json ->> 'author' AS author FROM pages CROSS JOIN posts ON page = pages.row
     WHERE site = :site ${threadId === undefined ? "" : "AND threadId = :threadId"} AND author IS NOT NULL`,
  )
    .pluck()
    .all({ site, threadId });
}
