import type { Reason } from "../../schemas/reasons.ts";
import type { Catalog } from "../catalog/catalog.ts";

export interface RejectionRow {
  url: string;
  reason: Reason;
  detail: string;
  site: string;
  /** `page`, `image`, `seeded-image`, `seed`, or `record` for a dead letter that could not be decoded. */
  kind: string;
}

/** A dead letter is unresolved until a replay takes it up, or its subject is fetched again. */
const UNRESOLVED_LETTERS = `dead_letters d WHERE NOT was_replayed(processor, generation, site, fetchedAt)
    AND NOT EXISTS (SELECT 1 FROM pages WHERE id = d.subject AND fetchedAt > d.fetchedAt)
    AND NOT EXISTS (SELECT 1 FROM images WHERE id = d.subject AND fetchedAt > d.fetchedAt)
    AND NOT EXISTS (SELECT 1 FROM rejections WHERE subject = d.subject AND fetchedAt > d.fetchedAt)`;

/** A rejection is current while its subject has no result, and for an image, while a post still shows it. */
const CURRENT = `
  SELECT url, reason, detail, site, kind FROM rejections r
  WHERE CASE kind
    WHEN 'page' THEN NOT EXISTS (SELECT 1 FROM pages WHERE id = subject AND (posts > 0 OR fetchedAt > r.fetchedAt))
    WHEN 'image' THEN NOT EXISTS (SELECT 1 FROM images WHERE id = subject)
      AND (reason = 'noimageai' OR EXISTS (SELECT 1 FROM shown WHERE image = subject))
    WHEN 'seeded-image' THEN NOT EXISTS (SELECT 1 FROM images WHERE id = subject)
    ELSE 1 END
  UNION ALL
  SELECT DISTINCT url, leftOut, iif(leftOut = 'image-placeholder', 'one of several URLs that redirect to ' || divertedTo,
    '--faces ' || face_filter()), site, 'image' FROM used_images WHERE leftOut IS NOT NULL
    -- Names the only images that can be left out, so that the rest are not joined to their posts.
    AND image IN (
      SELECT id FROM images WHERE divertedTo IS NOT NULL
      UNION ALL SELECT id FROM (SELECT 1 WHERE face_filter() != 'any' LIMIT 1) CROSS JOIN images
    )
  UNION ALL
  SELECT url, 'dead-letter', processor || ': ' || error, site, kind FROM ${UNRESOLVED_LETTERS}`;

export interface DeadLetterRow {
  processor: string;
  site: string;
  /** Or the record's position in the log, if it could not be decoded. */
  url: string;
  error: string;
}

export function deadLetterRows({ sql }: Catalog, site: string | null): DeadLetterRow[] {
  return sql<DeadLetterRow>(
    `SELECT processor, site, url, error FROM ${UNRESOLVED_LETTERS} AND site = coalesce(?, site) ORDER BY site, url, kind`,
  ).all(site);
}

export function rejectionRows({ sql }: Catalog): Iterable<RejectionRow> {
  return sql<RejectionRow>(`${CURRENT} ORDER BY site, url, reason, kind`).iterate();
}

/** Those of one reason that come after a site, URL, kind and the first 80 characters of a detail. */
export function rejectionsAfter(
  { sql }: Catalog,
  { after, ...sought }: { reason: string; site: string | null; after: string[]; limit: number },
): RejectionRow[] {
  const key = "site, url, kind, substr(detail, 1, 80)";
  return sql<RejectionRow>(
    `SELECT * FROM (${CURRENT}) WHERE reason = :reason AND (:site IS NULL OR site = :site) AND (${key}) > (?, ?, ?, ?)
     ORDER BY ${key} LIMIT :limit`,
  ).all(after, sought);
}

export function rejectionCounts({ sql }: Catalog): { site: string; reason: Reason; count: number }[] {
  return sql<{ site: string; reason: Reason; count: number }>(
    `SELECT site, reason, count(*) AS count FROM (${CURRENT}) GROUP BY site, reason ORDER BY count DESC, reason`,
  ).all();
}
