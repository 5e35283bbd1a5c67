import type { Infer } from "../avro.ts";
import { array, boolean, bytes, double, int, long, nullable, record, string, timestamp, withDefault } from "../avro.ts";

/** Where an image was found. Dedup and the detector pass it on, so that their failures name a URL. */
const source = { site: string, url: string, fetchedAt: timestamp };

/** One downloaded image. `url` is the requested one, before any redirect. Sizes are after EXIF rotation. */
export const Image = record("Image", {
  ...source,
  /** The URL was a seed, so the image is exported although no post shows it. */
  seeded: boolean,
  /** It was fetched with the user's cookies or headers. */
  signedIn: withDefault(boolean, false),
  /** The redirect target, if its file name differs. A target that many URLs share is a placeholder image. */
  divertedTo: nullable(string),
  sha256: string,
  bytes: long,
  format: string,
  width: int,
  height: int,
  /** 64 bits, as 16 hex digits. */
  phash: string,
  /** A grey 16 by 16 copy, by which dedup ranks look-alikes. Null when the image is too flat to hash usefully. */
  sketch: nullable(bytes),
});
export type Image = Infer<typeof Image>;

/** Dedup's decision about one file, made once per sha256. */
export const Verdict = record("Verdict", {
  sha256: string,
  /** Where these bytes were first seen. */
  url: string,
  phash: string,
  /** The sha256 of the original, or null when this is one. */
  duplicateOf: nullable(string),
  /** Set only for an original that later images may be copies of. */
  sketch: nullable(bytes),
  generation: long,
});
export type Verdict = Infer<typeof Verdict>;

export const UniqueImage = record("UniqueImage", { ...source, sha256: string, width: int, height: int });
export type UniqueImage = Infer<typeof UniqueImage>;

export const Face = record("Face", {
  x: double,
  y: double,
  width: double,
  height: double,
  score: double,
  /** Five `[x, y]` points: right eye, left eye, nose tip, right and left corner of the mouth. */
  landmarks: array(array(double)),
  /** Degrees, estimated from the landmarks. Positive when the face turns to the right of the image. */
  yaw: double,
  /** Degrees, estimated from the landmarks. Positive when the face looks up. */
  pitch: double,
  /** The sha256 of the face's crop in the blob store, when crops are on. */
  crop: nullable(string),
});
export type Face = Infer<typeof Face>;

export const Detection = record("Detection", {
  ...source,
  sha256: string,
  /** In pixels, after EXIF rotation. Null when the image was not examined. */
  faces: nullable(array(Face)),
  /** Why the image was not examined. */
  unexamined: nullable(string),
  generation: long,
});
export type Detection = Infer<typeof Detection>;
