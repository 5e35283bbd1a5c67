// The vector index: nearest-neighbour search over one project's posts and images, in SQLite or Qdrant. It throws
// `Outage` while its server is unavailable, and `UserError` for a collection made with another model.
import { UserError } from "../../schemas/errors.ts";
import type { Collection } from "../../schemas/records/vectors.ts";

/** Stored in each payload, and in the embedded index's file. */
export const VECTOR_FORMAT = 1;

export interface Payload {
  site: string;
  /** The page's URL, or the first at which the image was seen. */
  url: string;
  /** The page's id, or the image's sha256. */
  subject: string;
  postId: string | null;
  chunk: number;
  /** ISO 8601 in UTC. */
  date: string | null;
  keywords: string[];
  blobKeys: string[];
  hash: string;
  faces: number | null;
}

export interface Point {
  /** 32 hex digits. */
  id: string;
  vector: Float32Array;
  payload: Payload;
}

/** Vectors can be compared only within one collection and one model. */
export interface Space {
  collection: Collection;
  model: string;
}

/** Times are milliseconds since 1970. `since` is included and `before` is not; either leaves out what has no date. */
export interface Filter {
  site?: string | undefined;
  since?: number | undefined;
  before?: number | undefined;
}

export interface Hit {
  payload: Payload;
  /** The cosine. */
  similarity: number;
}

export interface VectorIndex {
  /** For messages. */
  readonly location: string;
  count(space: Space): Promise<number>;
  /** Replaces all points of these subjects. The first points create the collection. */
  replace(space: Space, subjects: string[], points: Point[]): Promise<void>;
  /** The closest first. */
  nearest(space: Space, vector: Float32Array, filter: Filter, limit: number): Promise<Hit[]>;
  /** Purges deleted points from the index's files. A server does that on its own schedule. */
  scrub?(collection: Collection): void;
  close(): void;
}

export function otherModel(collection: string, location: string, found: string, wanted: string): UserError {
  return new UserError(
    `The collection ${collection} in ${location} was made for the model ${found}, not ${wanted}. ` +
      "Go back to that model, or delete the collection and run `gleaner index`.",
  );
}
