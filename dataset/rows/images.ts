import { contentKey, thumbnailKey } from "../../schemas/blob-keys.ts";
import type { Face, Image } from "../../schemas/records/images.ts";
import type { PostImage } from "../../schemas/records/posts.ts";
import type { Catalog } from "../catalog/catalog.ts";

type FileInfo = Omit<Image, "site" | "url" | "sha256" | "seeded" | "fetchedAt" | "divertedTo" | "sketch">;

interface Joined {
  site: string;
  /** Null for an image that was a seed. */
  pageUrl: string | null;
  postId: string | null;
  sha256: string;
  duplicateOf: string | null;
}

export type ImageRow = Joined &
  FileInfo &
  Pick<PostImage, "url" | "alt" | "caption"> & { blobKey: string; thumbnailKey: string; faces: Face[] | null };

type Stored = Joined & { image: string; json: string; shownJson: string; faces: string | null };

const SELECT = "SELECT site, pageUrl, postId, sha256, duplicateOf, image, json, shownJson, faces FROM kept_images";
const IN_ORDER = "ORDER BY site, pageUrl, postRow, place, image";

function rowOf({ image: _, json, shownJson, faces, duplicateOf, sha256, ...source }: Stored): ImageRow {
  const { url, alt = null, caption = null }: PostImage = JSON.parse(shownJson);
  const info: FileInfo = JSON.parse(json);
  const keys = { blobKey: contentKey(sha256), thumbnailKey: thumbnailKey(sha256) };
  return { url, ...source, alt, caption, sha256, ...info, ...keys, duplicateOf, faces: JSON.parse(faces ?? "null") };
}

/** By site, page and the order in which the posts show them. */
export function* imageRows({ sql }: Catalog): Generator<ImageRow> {
  for (const stored of sql<Stored>(`${SELECT} ${IN_ORDER}`).iterate()) yield rowOf(stored);
}

/** The rows that have one of these URLs, are or copy one of these originals, or are in one of these posts. */
export function imagesAmong(
  { sql }: Catalog,
  among: Record<"urlIds" | "originals" | "postIds", string[]>,
): { urlId: string; original: string; row: ImageRow }[] {
  const listed = (name: keyof typeof among): string => `IN (SELECT value FROM json_each(:among, '$.${name}'))`;
  // The view is fast only when filtered by image id, so the ids are looked up first, each kind through its own index.
  const candidates = `SELECT id FROM images WHERE id ${listed("urlIds")} OR sha256 ${listed("originals")}
    UNION ALL SELECT id FROM verdicts CROSS JOIN images USING (sha256) WHERE duplicateOf ${listed("originals")}
    UNION ALL SELECT image FROM posts CROSS JOIN shown ON shown.page = posts.page AND post = row WHERE id ${listed("postIds")}`;
  return sql<Stored>(
    `${SELECT} WHERE image IN (${candidates}) AND (
       image ${listed("urlIds")} OR coalesce(duplicateOf, sha256) ${listed("originals")} OR postId ${listed("postIds")}
     ) ${IN_ORDER}`,
  )
    .all({ among: JSON.stringify(among) })
    .map((stored) => ({ urlId: stored.image, original: stored.duplicateOf ?? stored.sha256, row: rowOf(stored) }));
}
