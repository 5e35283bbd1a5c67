import { encodeThumbnail, measure, workingCopy } from "../../connectors/images/codec.ts";
import { fitInside, formatOf, type ImageFormat, type Size, THUMBNAIL_SIDE } from "../../connectors/images/pixels.ts";
import { firstLineOf } from "../../schemas/errors.ts";
import { sha256 } from "../../schemas/ids.ts";
import type { Refusal } from "../../schemas/reasons.ts";
import { type Fingerprint, fingerprint } from "./phash.ts";

export interface InspectJob {
  bytes: Uint8Array;
  minSide: number;
  maxPixels: number;
  /** Shared memory that receives the working copy (the downscaled pixels), for the detector. */
  slot: ArrayBufferLike | null;
}

export interface Inspection extends Size, Fingerprint {
  sha256: string;
  format: ImageFormat;
  thumbnail: Uint8Array;
  /** The size of the working copy. */
  copy: Size;
}

/** Validates a download and computes its hashes and thumbnail, from a single decode. */
export async function inspect({ bytes, minSide, maxPixels, slot }: InspectJob): Promise<Inspection | Refusal> {
  const format = formatOf(bytes);
  if (!format) return { reason: "not-an-image", detail: `${bytes.length} bytes of another kind` };
  try {
    const header = await measure(bytes);
    const { width, height } = header;
    const detail = `${width} by ${height} pixels`;
    if (width * height > maxPixels) return { reason: "too-many-pixels", detail };
    if (Math.min(width, height) < minSide) return { reason: "image-too-small", detail };
    const pixels = await workingCopy(bytes, header);
    const thumbnail = await encodeThumbnail(pixels, fitInside(pixels, THUMBNAIL_SIDE));
    if (slot) new Uint8Array(slot).set(pixels.data);
    const copy = { width: pixels.width, height: pixels.height };
    return { sha256: sha256(bytes), format, width, height, thumbnail, copy, ...fingerprint(pixels) };
  } catch (error) {
    return { reason: "image-corrupt", detail: firstLineOf(error) };
  }
}
