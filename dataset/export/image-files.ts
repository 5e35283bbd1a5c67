import sharp, { type Sharp } from "sharp";

export interface ImageFile {
  bytes: Buffer;
  format: string;
}

/** Applies the EXIF rotation. The downloader has already enforced the pixel limit. */
export function openImage(bytes: Buffer): Sharp {
  return sharp(bytes, { autoOrient: true, limitInputPixels: false, failOn: "error" });
}

/** Re-encodes a file only if its format is not accepted or it has an EXIF rotation, which loaders ignore. */
export async function asAccepted(
  bytes: Buffer,
  { format }: { format: string },
  accepted: string[],
): Promise<ImageFile> {
  const isUsable = accepted.includes(format) && ((await openImage(bytes).metadata()).orientation ?? 1) === 1;
  return isUsable ? { bytes, format } : encode(openImage(bytes), format, accepted);
}

/** A new file with no metadata: PNG for what was lossless, if that is accepted, and else JPEG. */
export async function encode(image: Sharp, original: string, accepted: string[]): Promise<ImageFile> {
  const format = ["png", "gif"].includes(original) && accepted.includes("png") ? "png" : "jpeg";
  const encoder = format === "png" ? image.png() : image.flatten({ background: "white" }).jpeg({ quality: 95 });
  return { bytes: await encoder.toBuffer(), format };
}
