// A site's scope: the path prefixes of its seeds.
import type { Prepare } from "../../../connectors/sqlite.ts";
import { siteOf, urlKey } from "../../../schemas/url.ts";

/** A seed such as `/forum/index.php` means its folder. */
const FRONT_PAGE = /\/((index|default|home|start|forums?|portal)\.(php|html?|aspx?|jsp|cgi)|index|home|start)?$/i;

const pathKey = (url: string): string => urlKey(url).slice(siteOf(url).length);

/** What a URL's path and query start with when it lies under a seed. Empty for the whole site. */
export function prefixOf(seed: string): string {
  return pathKey(seed).replace(FRONT_PAGE, "");
}

export function addScope(sql: Prepare, site: number, seed: string): void {
  const prefix = prefixOf(seed);
  const { changes } = sql("INSERT OR IGNORE INTO scopes VALUES (?, ?)").run(site, prefix);
  if (changes === 0) return;
  // This matches no digest of filters, so set-aside URLs are checked again, once for any number of new seeds.
  sql("UPDATE sites SET whole = whole OR ?, filters = iif(pages > 0, 'new seed', filters) WHERE id = ?").run(
    +(prefix === ""),
    site,
  );
}

/** A site can have thousands of seeds, so the URL's few prefixes are looked up among them. */
export function isUnderSeed(sql: Prepare, site: number, url: string): boolean {
  const path = pathKey(url);
  const isScope = sql("SELECT 1 FROM scopes WHERE site = ? AND prefix = ?");
  return [...path.matchAll(/[/?&;]|$/g)].some(({ index }) => isScope.get(site, path.slice(0, index)));
}

/** Whether a seed looks like a part of a site that holds its own pages, such as `/blog`, and not one numbered board. */
export function isSection(seed: string): boolean {
  return !/[\d?]/.test(prefixOf(seed));
}
