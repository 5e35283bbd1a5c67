import type { Catalog } from "../../dataset/catalog/catalog.ts";
import * as search from "../../dataset/search/search.ts";
import { readQuery } from "../../dataset/search/search.ts";
import { excerpt, termsOf } from "../../dataset/search/words.ts";
import type { Project } from "../../project/open.ts";
import type { Excerpt, ImageGroup, Paged } from "../api.ts";
import { imageGroup } from "./images.ts";
import type { QueryParameters } from "./pagination.ts";

/** Results are ranked, so they are not paginated. */
const MAX_RESULTS = 100;

const queryOf = ({ q = "", site }: QueryParameters): search.Query =>
  readQuery(q, { site: site || undefined, limit: MAX_RESULTS });

function asPage<Row>(rows: Row[], { results, notes }: search.SearchResults<unknown>): Paged<Row> {
  const cut = results.length === MAX_RESULTS ? [`These are the best ${MAX_RESULTS}. More words narrow them.`] : [];
  return { rows, next: null, notes: [...cut, ...notes] };
}

export async function searchPosts(
  catalog: Catalog,
  params: QueryParameters,
  project: Project,
): Promise<Paged<Excerpt>> {
  const query = queryOf(params);
  const found = await search.searchPosts(project, catalog, query);
  const rows = found.results.map(({ site, threadId, id: postId, title, author, date, text }) => {
    return { site, threadId, postId, title, author, date, text: excerpt(text, termsOf(query.text)) };
  });
  return asPage(rows, found);
}

export async function searchPictures(
  catalog: Catalog,
  params: QueryParameters,
  project: Project,
): Promise<Paged<ImageGroup>> {
  const found = await search.searchImages(project, catalog, queryOf(params));
  const groups = found.results.flatMap(({ duplicateOf, sha256 }) => imageGroup(catalog, duplicateOf ?? sha256) ?? []);
  const isWanted = ({ faces, copies }: ImageGroup): unknown =>
    params.only === "faces" ? faces?.length : params.only !== "duplicates" || copies;
  return asPage(groups.filter(isWanted), found);
}
