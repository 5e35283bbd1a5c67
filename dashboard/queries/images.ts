import type { Catalog } from "../../dataset/catalog/catalog.ts";
import { urlId } from "../../schemas/ids.ts";
import type { Image } from "../../schemas/records/images.ts";
import type { PostImage } from "../../schemas/records/posts.ts";
import type { ImageGroup, ImageInfo, Paged } from "../api.ts";
import { paginate, parseCursor, type QueryParameters } from "./pagination.ts";

const GROUPS_PER_PAGE = 60;
/** A banner can have a copy for every page of a site. The dashboard shows this count as "100+". */
const MAX_COPIES = 100;

type Stored = Record<"sha256" | "site" | "json" | "shownJson", string> &
  Record<"duplicateOf" | "faces" | "postId" | "pageUrl", string | null>;

/** One use of an image URL, if any is kept: that in the given post, or else the first. */
function imageAt({ sql }: Catalog, image: string, inPost: string | null): ImageInfo | undefined {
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

export function imagesIn(catalog: Catalog, postId: string, images: PostImage[]): ImageInfo[] {
  return images.flatMap(({ url }) => imageAt(catalog, urlId(url), postId) ?? []);
}

/** The kept URLs of one image, the original first. */
export function copies(catalog: Catalog, { original = "" }: QueryParameters): Paged<ImageInfo> {
  const members =
    catalog.sql<string>(`SELECT id FROM images WHERE sha256 IN (SELECT :original UNION ALL SELECT sha256 FROM verdicts WHERE duplicateOf = :original)
     ORDER BY sha256 != :original, fetchedAt, id`);
  const { rows } = paginate(members.pluck().iterate({ original }), MAX_COPIES + 1, {
    cursorOf: (id) => [id],
    toRow: (id) => imageAt(catalog, id, null),
  });
  return { rows, next: null };
}

export function imageGroup(catalog: Catalog, original: string): ImageGroup | undefined {
  const [first, ...others] = copies(catalog, { original }).rows;
  return first && { ...first, copies: others.length };
}

/** Each image once, the most recently fetched first. `only` is `faces` or `duplicates`. */
export function pictures(catalog: Catalog, { site, only = "", after }: QueryParameters): Paged<ImageGroup> {
  const [fetchedAt, id] = parseCursor(after, [Number.MAX_SAFE_INTEGER, ""]);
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
  return paginate(originals.iterate({ fetchedAt, id, only, site: site || null }), GROUPS_PER_PAGE, {
    cursorOf: ({ fetchedAt, id }) => [fetchedAt, id],
    toRow({ sha256 }) {
      const group = imageGroup(catalog, sha256);
      return only === "duplicates" && group?.copies === 0 ? undefined : group;
    },
  });
}
