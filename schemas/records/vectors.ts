import { array, bytes, type Infer, int, long, nullable, record, string, timestamp, word } from "../avro.ts";

/** Posts and images are embedded by different models, so each has a collection of its own. */
export const COLLECTIONS = ["posts", "images"] as const;
export type Collection = (typeof COLLECTIONS)[number];

export const Embedded = record("Embedded", {
  /** Null for an image. */
  postId: nullable(string),
  /** A post's `contentHash`, or an image's sha256. */
  hash: string,
  date: nullable(string),
  keywords: array(string),
  /** Null for a post, and for an image that was not examined. */
  faces: nullable(int),
  /** How many vectors it has. */
  chunks: int,
});
export type Embedded = Infer<typeof Embedded>;

/** All the vectors of one page or one image. It replaces the subject's earlier record, and an empty one deletes. */
export const Vectors = record("Vectors", {
  collection: word(COLLECTIONS),
  /** The page's id, or the image's sha256. */
  subject: string,
  site: string,
  url: string,
  model: string,
  items: array(Embedded),
  /** Little-endian 32-bit floats, chunk after chunk. */
  floats: bytes,
  fetchedAt: timestamp,
  /** The generation of the embedded record. */
  generation: long,
});
export type Vectors = Infer<typeof Vectors>;

/** Each item with its own part of `floats`. */
export function floatsByItem({ items, floats }: Vectors): { item: Embedded; floats: Buffer }[] {
  const chunkBytes = floats.length / items.reduce((sum, { chunks }) => sum + chunks, 0);
  let end = 0;
  return items.map((item) => {
    const start = end;
    end += item.chunks * chunkBytes;
    return { item, floats: floats.subarray(start, end) };
  });
}
