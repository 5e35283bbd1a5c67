import { array, boolean, double, type Infer, int, long, nullable, record, string, timestamp } from "../avro.ts";

/** Where an image was found. Dedup and the detector pass it on, so that their failures name a URL. */
const source = { site: string, url: string, fetchedAt: timestamp };

/** One downloaded image. `url` is the one that was asked for, before any redirect. Sizes are upright. */
export const Image = record("Image", {
  ...source,
  /** The URL was a seed, so the image is exported although no post shows it. */
  seeded: boolean,
  sha256: string,
  bytes: long,
  format: string,
  width: int,
  height: int,
  /** 64 bits, as 16 hex digits. */
  phash: string,
});
export type Image = Infer<typeof Image>;

/** Dedup's one decision about some bytes. */
export const Verdict = record("Verdict", {
  sha256: string,
  phash: string,
  /** The sha256 of the original, or null when this is one. */
  duplicateOf: nullable(string),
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
});
export type Face = Infer<typeof Face>;

export const Detection = record("Detection", {
  ...source,
  sha256: string,
  /** In upright pixels. Null when the image was not examined. */
  faces: nullable(array(Face)),
  /** Why the image was not examined. */
  unexamined: nullable(string),
  generation: long,
});
export type Detection = Infer<typeof Detection>;
