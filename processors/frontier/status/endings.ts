// What worker/site-completion.ts needs to announce each end of a site on `site-endings` once.

import { preparer } from "../../../connectors/sqlite.ts";
import type { ViewDefinition, ViewState } from "../../../runtime/state/view.ts";
import type { SiteEnding } from "../../../schemas/records/sites.ts";
import type { Settings } from "../../../schemas/settings/index.ts";
import type { FrontierStore } from "../state/store.ts";
import { isCrawling, siteStatusOf } from "./site-status.ts";

export interface Announced extends ViewState<"site-endings"> {
  has(ending: SiteEnding): boolean;
}

/** Each site's latest ending, so that a frontier that starts does not announce them all again. */
export const ANNOUNCED_VIEW: ViewDefinition<"site-endings", Announced> = {
  name: "announced",
  version: 1,
  topics: ["site-endings"],
  tables: "CREATE TABLE announced (site TEXT PRIMARY KEY, sequence INTEGER, state TEXT) WITHOUT ROWID",
  open(database) {
    const sql = preparer(database);
    return {
      fold: ({ value: { site, sequence, state } }) =>
        sql(
          `INSERT INTO announced VALUES (:site, :sequence, :state)
           ON CONFLICT DO UPDATE SET sequence = :sequence, state = :state WHERE :sequence >= sequence`,
        ).run({ site, sequence, state }),
      has: ({ site, sequence, state }) =>
        !!sql("SELECT 1 FROM announced WHERE site = ? AND sequence = ? AND state = ?").get(site, sequence, state),
    };
  },
};

/** The sites that an event after this offset has touched, each with the offset of the last such event. */
export function sitesTouchedAfter({ sql }: FrontierStore, offset: number): { id: number; sequence: number }[] {
  return sql<{ id: number; sequence: number }>(
    "SELECT site AS id, max(touched) AS sequence FROM origins INDEXED BY origins_touched WHERE touched > ? GROUP BY site",
  ).all(offset);
}

export function isUntouchedSince({ sql }: FrontierStore, site: number, sequence: number): boolean {
  return !sql("SELECT 1 FROM origins WHERE site = ? AND touched > ?").get(site, sequence);
}

/** Null while the site has something to fetch. Pages that are yet to be mined may still give it more. */
export function endingOf(
  store: FrontierStore,
  { id, sequence }: { id: number; sequence: number },
  settings: Settings,
  at: number,
): SiteEnding | null {
  const row = store.site(id);
  if (isCrawling(store, row, settings)) return null;
  const { site, state, limits, trouble, pages } = siteStatusOf(store, row, settings);
  if (state === "crawling" || state === "paused") return null;
  const { reason = null, detail = null } = trouble ?? {};
  return { site, state, limits, reason, detail, pages, posts: row.posts, images: row.images, at, sequence };
}
