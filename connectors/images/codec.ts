/** Decoding and encoding, on sharp. Import it only from worker tasks: loading libvips would slow every command. */
import sharp, { type Region, type Sharp } from "sharp";
import type { Pixels, Size } from "./pixels.ts";

// The pool already has a thread for each core, and no image is read twice.
sharp.concurrency(1);
sharp.cache(false);

function open(bytes: Uint8Array): Sharp {
  // Pillow ignores colour profiles, and hashes must equal its own. The downloader applies the limit on pixels.
  // Browsers show files that only draw a warning from the decoder, so those are kept.
  return sharp(bytes, { autoOrient: true, ignoreIcc: true, limitInputPixels: false, failOn: "error" });
}

/** The upright size, from the header alone. */
export async function measure(bytes: Uint8Array): Promise<Size> {
  return (await open(bytes).metadata()).autoOrient;
}

/** The first frame, upright and on white, scaled to `size`. With `cover`, what overhangs is cut off evenly. */
export async function decode(bytes: Uint8Array, size: Size, fit: "fill" | "cover" = "fill"): Promise<Pixels> {
  const { width, height } = size;
  const data = await open(bytes).flatten({ background: "white" }).resize({ width, height, fit }).raw().toBuffer();
  return { width, height, data };
}

export function encodeThumbnail({ data, width, height }: Pixels, size: Size): Promise<Buffer> {
  return sharp(data, { raw: { width, height, channels: 3 } })
    .resize({ ...size, fit: "fill", kernel: "cubic" })
    .jpeg({ quality: 75, optimiseCoding: false })
    .toBuffer();
}

export function encodeRegion({ data, width, height }: Pixels, region: Region): Promise<Buffer> {
  return sharp(data, { raw: { width, height, channels: 3 } })
    .extract(region)
    .jpeg({ quality: 92 })
    .toBuffer();
}
