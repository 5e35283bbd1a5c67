/** Decoding and encoding, on sharp. Import it only from worker tasks: loading libvips would slow every command. */
import sharp, { type Region, type Sharp } from "sharp";
import { fitInside, type Pixels, type Size, WORKING_SIDE } from "./pixels.ts";

// The pool already has a thread for each core, and no image is read twice.
sharp.concurrency(1);
sharp.cache(false);

function open(bytes: Uint8Array): Sharp {
  // Pillow ignores colour profiles, and hashes must equal its own. The downloader applies the limit on pixels.
  // Browsers show files that only draw a warning from the decoder, so those are kept.
  return sharp(bytes, { autoOrient: true, ignoreIcc: true, limitInputPixels: false, failOn: "error" });
}

export interface Header extends Size {
  cmyk: boolean;
}

/** Reads only the header. The size is after EXIF rotation. */
export async function measure(bytes: Uint8Array): Promise<Header> {
  const { autoOrient, space } = await open(bytes).metadata();
  return { ...autoOrient, cmyk: space === "cmyk" };
}

export interface DecodeOptions {
  /** `cover` crops the excess evenly. */
  fit?: "fill" | "cover";
  /** Converts CMYK by plain arithmetic, as Pillow does. libvips would apply a print profile. */
  cmyk?: boolean;
}

/** The first frame, upright and on white, scaled to a size. */
export async function decode(bytes: Uint8Array, { width, height }: Size, options: DecodeOptions = {}): Promise<Pixels> {
  const image = open(bytes).resize({ width, height, fit: options.fit ?? "fill" });
  const data = options.cmyk
    ? fromCmyk(await image.pipelineColourspace("cmyk").toColourspace("cmyk").raw().toBuffer())
    : await image.flatten({ background: "white" }).raw().toBuffer();
  return { width, height, data };
}

/** The scaled-down copy used for hashing, thumbnails and face detection. */
export async function workingCopy(bytes: Uint8Array, header?: Header): Promise<Pixels> {
  const known = header ?? (await measure(bytes));
  return decode(bytes, fitInside(known, WORKING_SIDE), known);
}

function fromCmyk(inks: Uint8Array): Uint8Array {
  const rgb = new Uint8Array((inks.length / 4) * 3);
  for (let from = 0, to = 0; from < inks.length; from += 4) {
    const light = 1 - (inks[from + 3] as number) / 255;
    for (let ink = 0; ink < 3; ink++) rgb[to++] = Math.round((255 - (inks[from + ink] as number)) * light);
  }
  return rgb;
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
