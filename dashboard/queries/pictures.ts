import type { Catalog } from "../../dataset/catalog/catalog.ts";
import { urlId } from "../../schemas/ids.ts";
import type { Image } from "../../schemas/records/images.ts";
import type { PostImage } from "../../schemas/records/posts.ts";
import type { Picture, PictureGroup, Slice } from "../api.ts";
import { keyAfter, type QueryParameters, sliceOf } from "./slices.ts";

const GROUPS_A_SLICE = 60;
/** A banner can have a copy for every page of a site. The page shows this many as "at least". */
const MOST_COPIES = 100;

type Stored = Record<"sha256" | "site" | "json" | "shownJson", string> &
  Record<"duplicateOf" | "faces" | "postId" | "pageUrl", string | null>;

/** One use of an image URL, if any is kept: that in the given post, or else the first. */
function pictureAt({ sql }: Catalog, image: string, inPost: string | null): Picture | undefined {
  const stored = sql<Stored>(
    `SELECT sha256, site, json, shownJson, duplicateOf, faces, postId, pageUrl FROM kept_images
     WHERE image = :image AND (:inPost IS NULL OR postId = :inPost) LIMIT 1`,
  ).get({ image, inPost });
  if (!stored) return undefined;
  const { sha256, site, postId, pageUrl } = stored;
  const { format, width, height, bytes }: Image = JSON.parse(stored.json);
  const { url, alt = null }: PostImage = JSON.parse(stored.shownJson);
  const threadId = pageUrl && sql<string>("SELECT threadId FROM pages WHERE id = ?").pluck().get(urlId(pageUrl));
  return {
    ...{ sha256, original: stored.duplicateOf ?? sha256, format, width, height, bytes, url, alt },
    faces: JSON.parse(stored.faces ?? "null"),
    post: postId && threadId ? { site, threadId, postId } : null,
  };
}

export function picturesIn(catalog: Catalog, postId: string, images: PostImage[]): Picture[] {
  return images.flatMap(({ url }) => pictureAt(catalog, urlId(url), postId) ?? []);
}

/** The kept URLs of one picture, the original first. */
export function copies(catalog: Catalog, { original = "" }: QueryParameters): Slice<Picture> {
  const members =
    catalog.sql<string>(`SELECT id FROM images WHERE sha256 IN (SELECT :original UNION ALL SELECT sha256 FROM verdicts WHERE duplicateOf = :original)
     ORDER BY sha256 != :original, fetchedAt, id`);
  const { rows } = sliceOf(members.pluck().iterate({ original }), MOST_COPIES + 1, {
    keyOf: (id) => [id],
    show: (id) => pictureAt(catalog, id, null),
  });
  return { rows, next: null };
}

export function pictureGroup(catalog: Catalog, original: string): PictureGroup | undefined {
  const [first, ...others] = copies(catalog, { original }).rows;
  return first && { ...first, copies: others.length };
}

/** Each picture once, the latest to be fetched first. `only` is `faces` or `duplicates`. */
export function pictures(catalog: Catalog, { site, only = "", after }: QueryParameters): Slice<PictureGroup> {
  const [fetchedAt, id] = keyAfter(after, [Number.MAX_SAFE_INTEGER, ""]);
  const originals = catalog.sql<Pick<Image, "sha256" | "fetchedAt"> & { id: string }>(
    `SELECT id, sha256, fetchedAt FROM images image WHERE (fetchedAt, id) < (:fetchedAt, :id)
       AND (:site IS NULL OR site = :site OR sha256 IN (
         SELECT coalesce(duplicateOf, sha256) FROM images LEFT JOIN verdicts USING (sha256) WHERE site = :site
       ))
       AND (:only != 'faces' OR EXISTS (SELECT 1 FROM detections WHERE sha256 = image.sha256 AND faceCount > 0))
       AND (:only != 'duplicates' OR EXISTS (SELECT 1 FROM verdicts WHERE duplicateOf = image.sha256)
         OR EXISTS (SELECT 1 FROM images WHERE sha256 = image.sha256 AND id != image.id))
       AND NOT EXISTS (SELECT 1 FROM verdicts WHERE sha256 = image.sha256 AND duplicateOf IS NOT NULL)
       AND NOT EXISTS (SELECT 1 FROM images WHERE sha256 = image.sha256 AND (fetchedAt, id) < (image.fetchedAt, image.id))
     ORDER BY fetchedAt DESC, id DESC`,
  );
  return sliceOf(originals.iterate({ fetchedAt, id, only, site: site || null }), GROUPS_A_SLICE, {
    keyOf: ({ fetchedAt, id }) => [fetchedAt, id],
    show({ sha256 }) {
      const group = pictureGroup(catalog, sha256);
      return only === "duplicates" && group?.copies === 0 ? undefined : group;
    },
  });
}
