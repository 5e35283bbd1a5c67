import type { Catalog } from "../../dataset/catalog/catalog.ts";
import * as search from "../../dataset/search/search.ts";
import { readQuery } from "../../dataset/search/search.ts";
import { excerpt, termsOf } from "../../dataset/search/words.ts";
import type { Project } from "../../project/open.ts";
import type { Excerpt, PictureGroup, Slice } from "../api.ts";
import { pictureGroup } from "./pictures.ts";
import type { QueryParameters } from "./slices.ts";

/** Results are ranked, so they come as one slice. */
const MOST_RESULTS = 100;

const queryOf = ({ q = "", site }: QueryParameters): search.Query =>
  readQuery(q, { site: site || undefined, limit: MOST_RESULTS });

function asSlice<Row>(rows: Row[], { results, notes }: search.SearchResults<unknown>): Slice<Row> {
  const cut = results.length === MOST_RESULTS ? [`These are the best ${MOST_RESULTS}. More words narrow them.`] : [];
  return { rows, next: null, notes: [...cut, ...notes] };
}

export async function searchPosts(catalog: Catalog, asked: QueryParameters, project: Project): Promise<Slice<Excerpt>> {
  const query = queryOf(asked);
  const found = await search.searchPosts(project, catalog, query);
  const rows = found.results.map(({ site, threadId, id: postId, title, author, date, text }) => {
    return { site, threadId, postId, title, author, date, text: excerpt(text, termsOf(query.text)) };
  });
  return asSlice(rows, found);
}

export async function searchPictures(
  catalog: Catalog,
  asked: QueryParameters,
  project: Project,
): Promise<Slice<PictureGroup>> {
  const found = await search.searchImages(project, catalog, queryOf(asked));
  const groups = found.results.flatMap(({ duplicateOf, sha256 }) => pictureGroup(catalog, duplicateOf ?? sha256) ?? []);
  const isWanted = ({ faces, copies }: PictureGroup): unknown =>
    asked.only === "faces" ? faces?.length : asked.only !== "duplicates" || copies;
  return asSlice(groups.filter(isWanted), found);
}
