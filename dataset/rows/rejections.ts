import type { ProjectSettings } from "../../runtime/state/settings.ts";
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

/**
 * A rejection stands while its subject has no result. That of an image also lapses when no post shows the image any
 * more. A dead letter stands until a replay takes it up, or its subject is fetched again.
 */
const STANDING = `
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
  SELECT url, 'dead-letter', processor || ': ' || error, site, kind FROM dead_letters d
  WHERE NOT EXISTS (
      SELECT 1 FROM json_each(:replays) r WHERE r.value ->> 'processor' = d.processor
        AND r.value ->> 'generation' > d.generation AND coalesce(r.value ->> 'site', d.site) = d.site
        AND coalesce(r.value ->> 'since', 0) <= d.fetchedAt
    )
    AND NOT EXISTS (SELECT 1 FROM pages WHERE id = d.subject AND fetchedAt > d.fetchedAt)
    AND NOT EXISTS (SELECT 1 FROM images WHERE id = d.subject AND fetchedAt > d.fetchedAt)
    AND NOT EXISTS (SELECT 1 FROM rejections WHERE subject = d.subject AND fetchedAt > d.fetchedAt)`;

function replays(settings: ProjectSettings): { replays: string } {
  return { replays: JSON.stringify(settings.replays()) };
}

export function rejectionRows({ sql }: Catalog, settings: ProjectSettings): Iterable<RejectionRow> {
  return sql<RejectionRow>(`${STANDING} ORDER BY site, url, reason, kind`).iterate(replays(settings));
}

/** Those of one reason that come after a site, URL, kind and the first 80 characters of a detail. */
export function rejectionsAfter(
  { sql }: Catalog,
  settings: ProjectSettings,
  { after, ...sought }: { reason: string; site: string | null; after: string[]; limit: number },
): RejectionRow[] {
  const key = "site, url, kind, substr(detail, 1, 80)";
  return sql<RejectionRow>(
    `SELECT * FROM (${STANDING}) WHERE reason = :reason AND (:site IS NULL OR site = :site) AND (${key}) > (?, ?, ?, ?)
     ORDER BY ${key} LIMIT :limit`,
  ).all(after, { ...replays(settings), ...sought });
}

export function rejectionCounts(
  { sql }: Catalog,
  settings: ProjectSettings,
): { site: string; reason: Reason; count: number }[] {
  return sql<{ site: string; reason: Reason; count: number }>(
    `SELECT site, reason, count(*) AS count FROM (${STANDING}) GROUP BY site, reason ORDER BY count DESC, reason`,
  ).all(replays(settings));
}
