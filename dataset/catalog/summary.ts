// Each site's state and counts, from the frontier and the catalog together.
import type { SiteStatus } from "../../processors/frontier/status.ts";
import type { Project } from "../../project/open.ts";
import { siteStatuses } from "../../project/site-status.ts";
import { delay } from "../../runtime/async.ts";
import type { Reason } from "../../schemas/reasons.ts";
import { rejectionCounts } from "../rows/rejections.ts";
import { CATALOG_VIEW, openCatalog } from "./catalog.ts";

type Counts = Partial<Record<Reason, number>>;

export interface SiteSummary extends Omit<SiteStatus, "state"> {
  /** A site is `imported` when all its pages came from archives. */
  state: SiteStatus["state"] | "imported";
  posts: number;
  /** Distinct image URLs. */
  images: number;
  /** Those of the images that are an exact or a near copy of another. */
  duplicates: number;
  /** In the images that are not duplicates. */
  faces: number;
  rejections: Counts;
}

export interface Summary {
  sites: SiteSummary[];
  /** Of seeds and records that belong to no site. */
  rejections: Counts;
  /** Images that the detector could not examine, by cause. */
  unexamined: { cause: string; images: number }[];
}

const IMPORTED = {
  state: "imported" as const,
  limits: [],
  trouble: null,
  paused: false,
  onlyImages: false,
  pages: 0,
  waiting: 0,
  parked: 0,
  failed: 0,
  lastFetchAt: 0,
};

const FOLD_EVERY_MS = 2000;

/** Folds the catalog beside `work`, so that a summary at its end has little left to fold. */
export async function keepingCatalog<T>({ views }: Project, work: Promise<T>): Promise<T> {
  const ended = new AbortController();
  const folding = async (): Promise<void> => {
    while (await delay(FOLD_EVERY_MS, ended.signal))
      await (await views.open(CATALOG_VIEW)).catchUp(undefined, ended.signal);
  };
  // The work itself reports an outage or a full disk, and the summary folds whatever is left.
  const folded = folding().catch(() => {});
  try {
    return await work;
  } finally {
    ended.abort();
    await folded;
  }
}

export async function summarise(project: Project): Promise<Summary> {
  const catalog = await openCatalog(project);
  const bySite = <Row extends { site: string }>(query: string): Map<string, Row> =>
    new Map(
      catalog
        .sql<Row>(query)
        .all()
        .map((row) => [row.site, row]),
    );
  const stored = bySite<{ site: string; pages: number; posts: number }>(
    `SELECT site, count(*) AS pages, sum(iif(overlaps, (SELECT count(*) FROM kept_posts WHERE page = pages.row), posts)) AS posts
     FROM pages GROUP BY site`,
  );
  const images = bySite<{ site: string; images: number; duplicates: number; faces: number }>(
    `SELECT site, sum(urls) AS images, sum(urls) - total(duplicateOf IS NULL) AS duplicates, total(faceCount) AS faces
     FROM (SELECT site, count(DISTINCT image) AS urls, duplicateOf, faceCount FROM kept_images GROUP BY site, sha256)
     GROUP BY site`,
  );
  const rejections = new Map<string, Counts>();
  for (const { site, reason, count } of rejectionCounts(catalog)) {
    rejections.set(site, { ...rejections.get(site), [reason]: count });
  }
  const crawled = await siteStatuses(project);
  const known = new Set(crawled.map(({ site }) => site));
  const imported = [...stored.keys()].filter((site) => !known.has(site)).map((site) => ({ ...IMPORTED, site }));
  return {
    sites: [...crawled, ...imported].map((status) => ({
      ...status,
      pages: Math.max(status.pages, stored.get(status.site)?.pages ?? 0),
      posts: stored.get(status.site)?.posts ?? 0,
      ...{ images: 0, duplicates: 0, faces: 0, ...images.get(status.site) },
      rejections: rejections.get(status.site) ?? {},
    })),
    rejections: rejections.get("") ?? {},
    unexamined: catalog
      .sql<Summary["unexamined"][number]>(
        `SELECT unexamined AS cause, count(DISTINCT sha256) AS images FROM used_images WHERE cause IS NOT NULL
           AND image IN (SELECT id FROM detections CROSS JOIN images USING (sha256) WHERE unexamined IS NOT NULL)
         GROUP BY cause`,
      )
      .all(),
  };
}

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
