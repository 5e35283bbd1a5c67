import type { Catalog } from "../../dataset/catalog/catalog.ts";
import { rejectionsAfter } from "../../dataset/rows/rejections.ts";
import type { Rejected, Slice } from "../api.ts";
import { keyAfter, type QueryParameters, sliceOf } from "./slices.ts";

const REJECTIONS_A_SLICE = 50;

/** Those of one reason. Dead letters have the reason `dead-letter`. */
export function rejections(catalog: Catalog, { reason = "", site, after }: QueryParameters): Slice<Rejected> {
  const key = keyAfter(after, ["", "", "", ""]);
  const sought = { reason, site: site || null, after: key.map(String), limit: REJECTIONS_A_SLICE + 1 };
  return sliceOf(rejectionsAfter(catalog, sought), REJECTIONS_A_SLICE, {
    // The start of a detail tells two processors' dead letters apart, and the whole would not fit in a URL.
    keyOf: ({ site, url, kind, detail }) => [site, url, kind, [...detail].slice(0, 80).join("")],
    show: (row) => row,
  });
}
