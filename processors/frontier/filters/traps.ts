// Detects crawler traps, such as endless calendars. A page is a duplicate if it has the content digest of an earlier
// page and leads to nothing new. Long runs of duplicates, along a chain of links or among URLs of one shape, are cut
// off.
import type { Prepare } from "../../../connectors/sqlite.ts";
import type { Link, Mined } from "../../../schemas/records/links.ts";
import { pathOf } from "../../../schemas/url.ts";
import type { UrlRow } from "../state/tables.ts";

/** A chain of duplicates, such as the years of a calendar, is followed this far. */
export const MAX_DUPLICATE_CHAIN = 20;
/** A trap that branches is cut once this many pages in a row with URLs of one shape have been duplicates. */
export const MAX_DUPLICATES_PER_SHAPE = 200;
/** A relative link that resolves one level deeper each time repeats a part of the path. */
const MAX_REPEATS = 4;

/** A URL without its numbers, the values of its parameters, and the name at the end of its path. */
export function shapeOf(url: string): string {
  const [path = "", query] = pathOf(url).replace(/\d+/g, "0").split("?");
  if (query === undefined) return path.replace(/[^/]+\/?$/, "*");
  const names = query.split(/[&;]/).map((pair) => pair.replace(/=.*/, "").replace(/[^/]+\/?$(?<=\/.+)/, "*"));
  return `${path}?${[...new Set(names)].sort().join("&")}`;
}

function isExhausted(sql: Prepare, site: number, shape: string): boolean {
  const query = "SELECT 1 FROM shapes WHERE site = ? AND shape = ? AND duplicateRun >= ?";
  return !!sql(query).get(site, shape, MAX_DUPLICATES_PER_SHAPE);
}

/**
 * Notes whether a page is a duplicate, and returns the `duplicateRun` of its links. A page that repeats another's words
 * still counts as new if it is the first to lead to some other kind of page, as a list of threads does.
 */
export function trackDuplicates(sql: Prepare, page: UrlRow, mined: Mined, isUnlinked: (link: Link) => boolean): number {
  if (!mined.gist) return 0;
  const first = sql<{ page: number }>(
    "INSERT INTO digests VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET page = page RETURNING page",
  ).get(page.site, mined.gist, page.id);
  const shape = shapeOf(mined.url);
  const leadsOn = (link: Link): boolean => {
    const its = shapeOf(link.url);
    const isListedThread = mined.pageKind === "listing" && link.target === "thread" && !link.nextPage;
    return (its !== shape || isListedThread) && isUnlinked(link) && !isExhausted(sql, page.site, its);
  };
  if (first?.page === page.id || mined.links.some(leadsOn)) {
    sql("DELETE FROM shapes WHERE site = ? AND shape = ?").run(page.site, shape);
    return 0;
  }
  if (page.posts === null) {
    sql("INSERT INTO shapes VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET duplicateRun = duplicateRun + 1").run(
      page.site,
      shape,
    );
  }
  return page.duplicateRun + 1;
}

/** Why a page is taken for part of a trap, or null. */
export function trapReason(sql: Prepare, { site, subject, duplicateRun }: UrlRow): string | null {
  if (duplicateRun >= MAX_DUPLICATE_CHAIN) return `the ${duplicateRun} pages that lead to it said nothing new`;
  if (duplicateRun > 0 && isExhausted(sql, site, shapeOf(subject))) {
    return `the last ${MAX_DUPLICATES_PER_SHAPE} pages like ${shapeOf(subject)} said nothing new`;
  }
  const parts = pathOf(subject).split(/[/?&]/);
  if (parts.length <= MAX_REPEATS) return null;
  const repeated = parts.find((part) => /\D/.test(part) && parts.filter((each) => each === part).length > MAX_REPEATS);
  return repeated ? `its path keeps repeating "${repeated.slice(0, 100)}"` : null;
}
