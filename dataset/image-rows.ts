import type { Face, Image } from "../schemas/records/images.ts";
import type { PostImage } from "../schemas/records/posts.ts";
import type { Catalog } from "./catalog.ts";

type Facts = Omit<Image, "site" | "url" | "sha256" | "seeded" | "fetchedAt" | "sketch">;

interface Joined {
  site: string;
  /** Null for an image that was a seed. */
  pageUrl: string | null;
  postId: string | null;
  sha256: string;
  duplicateOf: string | null;
}

export type ImageRow = Joined & Facts & Pick<PostImage, "url" | "alt"> & { faces: Face[] | null };

/** By site, page and the order in which the posts show them. */
export function* imageRows({ sql }: Catalog): Generator<ImageRow> {
  const query = sql<Joined & { json: string; shownJson: string; faces: string | null }>(
    `SELECT site, pageUrl, postId, sha256, duplicateOf, json, shownJson, faces FROM kept_images
     ORDER BY site, pageUrl, postRow, place, image`,
  );
  for (const { json, shownJson, faces, duplicateOf, sha256, ...place } of query.iterate()) {
    const { url, alt = null }: PostImage = JSON.parse(shownJson);
    const facts: Facts = JSON.parse(json);
    yield { url, ...place, alt, sha256, ...facts, duplicateOf, faces: faces === null ? null : JSON.parse(faces) };
  }
}
