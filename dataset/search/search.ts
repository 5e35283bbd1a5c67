// Hybrid search: a keyword ranking (BM25) and a vector ranking are merged by reciprocal rank fusion. Images are also
// ranked by the posts that show them.
import type { Filter } from "../../connectors/vectors/vectors.ts";
import type { Project } from "../../project/open.ts";
import { UserError } from "../../schemas/errors.ts";
import type { Collection } from "../../schemas/records/vectors.ts";
import { wholeNumber } from "../../schemas/settings/define.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { isBounded, isWithin, readDateRange, readFlag, readSite } from "../filters.ts";
import { type ImageRow, imagesAmong } from "../rows/images.ts";
import { type PostRow, postWithId } from "../rows/posts.ts";
import { nearestTo } from "./vectors.ts";
import { termsOf, WORD_INDEX } from "./words.ts";

export interface Query {
  text: string;
  filter: Filter;
  limit: number;
}

export interface SearchResults<Row> {
  results: (Row & Omit<Ranked, "key">)[];
  /** Warnings about the state of the index. */
  notes: string[];
}

/** A long post has many vectors, and an image may be filtered out, so each ranking fetches more than the limit. */
const widened = (query: Query): Query => ({ ...query, limit: Math.max(500, query.limit * 4) });

/** Requires all the words. If nothing has them all, `allowAny` (set when there are no vectors) accepts any of them. */
async function byWords(project: Project, collection: Collection, query: Query, allowAny: boolean): Promise<string[]> {
  const view = await project.views.open(WORD_INDEX);
  await view.catchUp();
  const find = (join: "AND" | "OR"): string[] =>
    view.state.find(collection, termsOf(query.text), join, query.filter, query.limit);
  const found = find("AND");
  return found.length === 0 && allowAny ? find("OR") : found;
}

/** Hits are checked against the catalog, so a lagging index never shows a removed or changed post. */
export async function searchPosts(project: Project, catalog: Catalog, query: Query): Promise<SearchResults<PostRow>> {
  const { hits, notes } = await nearestTo(project, "posts", widened(query));
  const keyword = await byWords(project, "posts", widened(query), hits === null);
  const meaning = (hits ?? []).flatMap(({ payload: { postId, hash } }) =>
    postId && postWithId(catalog, postId)?.contentHash === hash ? postId : [],
  );
  const results = fuseRankings({ keyword, meaning })
    .slice(0, query.limit)
    .flatMap(({ key, ...rank }) => {
      const post = postWithId(catalog, key);
      return post ? { ...post, ...rank } : [];
    });
  return { results, notes };
}

/** Returns each image once, however many copies it has. */
export async function searchImages(project: Project, catalog: Catalog, query: Query): Promise<SearchResults<ImageRow>> {
  const { site } = query.filter;
  const isDated = isBounded(query.filter);
  // An image has no date of its own, so that filter applies afterwards, to the posts that show it.
  const wide = { ...widened(query), filter: { site }, ...(isDated && { limit: 4000 }) };
  const { hits, notes } = await nearestTo(project, "images", wide);
  const posts = await searchPosts(project, catalog, widened(query));
  const among = {
    urlIds: await byWords(project, "images", widened(query), hits === null),
    originals: (hits ?? []).map(({ payload }) => payload.hash),
    postIds: posts.results.map(({ id }) => id),
  };

  const dateOf = ({ postId }: ImageRow): string | null => (postId && postWithId(catalog, postId)?.date) || null;
  const candidates = imagesAmong(catalog, among).filter(
    ({ row }) => (site === undefined || row.site === site) && (!isDated || isWithin(query.filter, dateOf(row))),
  );
  const rowOfImage = new Map<string, ImageRow>();
  /** The originals' hashes in the order of `keys`. Records the first row found for each. */
  function imagesBy(keys: string[], keyOf: (candidate: (typeof candidates)[number]) => string | null): string[] {
    const ranks = new Map(keys.map((key, rank) => [key as string | null, rank] as const).reverse());
    const matching = candidates.filter((candidate) => ranks.has(keyOf(candidate)));
    matching.sort((a, b) => Number(ranks.get(keyOf(a))) - Number(ranks.get(keyOf(b))));
    for (const { original, row } of matching) if (!rowOfImage.has(original)) rowOfImage.set(original, row);
    return matching.map(({ original }) => original);
  }

  const ranked = fuseRankings({
    keyword: imagesBy(among.urlIds, ({ urlId }) => urlId),
    post: imagesBy(among.postIds, ({ row }) => row.postId),
    meaning: imagesBy(among.originals, ({ original }) => original),
  });
  const results = ranked
    .slice(0, query.limit)
    .map(({ key, ...rank }) => ({ ...(rowOfImage.get(key) as ImageRow), ...rank }));
  return { results, notes };
}

const MAX_RESULTS = 1000;

export function readQuery(text: string, { site, limit, ...flags }: Record<string, unknown>): Query {
  if (!text.trim()) throw new UserError("There is nothing to search for. Give some words.");
  const filter = { site: typeof site === "string" ? readSite(site) : undefined, ...readDateRange(flags) };
  return { text, filter, limit: readFlag("limit", wholeNumber(1, MAX_RESULTS), limit) };
}

/** The k of the formula. It keeps the top ranks of one ranking from outweighing agreement between rankings. */
const RANK_CONSTANT = 60;

/** `keyword`: its own words match. `meaning`: its vector is close. `post`: an image in a post that matches. */
export type MatchKind = "keyword" | "meaning" | "post";

export interface Ranked {
  key: string;
  score: number;
  matchedBy: MatchKind[];
}

const WEIGHTS: Record<MatchKind, number> = { keyword: 1, meaning: 1, post: 0.5 };

/** Reciprocal rank fusion, which needs no common scale for BM25 and cosines. Ties go to the earlier ranking. */
export function fuseRankings(rankings: Partial<Record<MatchKind, string[]>>): Ranked[] {
  const fused = new Map<string, Ranked>();
  for (const [kind, keys] of Object.entries(rankings) as [MatchKind, string[]][]) {
    for (const [rank, key] of [...new Set(keys)].entries()) {
      const { score = 0, matchedBy = [] } = fused.get(key) ?? {};
      const share = WEIGHTS[kind] / (RANK_CONSTANT + rank + 1);
      fused.set(key, { key, score: score + share, matchedBy: [...matchedBy, kind] });
    }
  }
  return [...fused.values()].sort((a, b) => b.score - a.score);
}
