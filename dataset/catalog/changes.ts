import type { Project } from "../../project/open.ts";
import { openCatalog } from "./catalog.ts";

/** Counts of posts. */
export interface Changes {
  added: number;
  changed: number;
  removed: number;
}

export const NO_CHANGES: Changes = { added: 0, changed: 0, removed: 0 };

const CURRENT = "SELECT id, site, json ->> 'contentHash' AS hash FROM kept_posts";

/** Takes a snapshot of the posts. The returned function counts, by site, the changes since then. */
export async function watchChanges(project: Project): Promise<() => Promise<Map<string, Changes>>> {
  const { sql } = await openCatalog(project);
  sql("CREATE TEMP TABLE IF NOT EXISTS earlier (id TEXT PRIMARY KEY, site TEXT, hash TEXT) WITHOUT ROWID").run();
  sql("DELETE FROM earlier").run();
  sql(`INSERT OR IGNORE INTO earlier ${CURRENT}`).run();
  return async () => {
    await openCatalog(project);
    const rows = sql<Changes & { site: string }>(
      `SELECT site, total(was IS NULL) AS added, total(was != now) AS changed, total(now IS NULL) AS removed FROM (
         SELECT c.site, e.hash AS was, c.hash AS now FROM (${CURRENT}) c LEFT JOIN earlier e USING (id)
         UNION ALL
         SELECT site, hash, NULL FROM earlier e WHERE NOT EXISTS (SELECT 1 FROM posts WHERE id = e.id)
       ) GROUP BY site`,
    ).all();
    return new Map(rows.map(({ site, ...changes }) => [site, changes]));
  };
}
