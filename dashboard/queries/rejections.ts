import type { Catalog } from "../../dataset/catalog/catalog.ts";
import { rejectionsAfter } from "../../dataset/rows/rejections.ts";
import type { Paged, Rejected } from "../api.ts";
import { paginate, parseCursor, type QueryParameters } from "./pagination.ts";

const PAGE_SIZE = 50;

/** The rejections with one reason. Dead letters have the reason `dead-letter`. */
export function rejections(catalog: Catalog, { reason = "", site, after }: QueryParameters): Paged<Rejected> {
  const cursor = parseCursor(after, ["", "", "", ""]);
  const filter = { reason, site: site || null, after: cursor.map(String), limit: PAGE_SIZE + 1 };
  return paginate(rejectionsAfter(catalog, filter), PAGE_SIZE, {
    // The start of a detail tells two processors' dead letters apart, and the whole would not fit in a URL.
    cursorOf: ({ site, url, kind, detail }) => [site, url, kind, [...detail].slice(0, 80).join("")],
    toRow: (row) => row,
  });
}
