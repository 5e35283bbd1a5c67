export interface Size {
  width: number;
  height: number;
}

/** Rows of 8-bit RGB, top first. */
export interface Pixels extends Size {
  data: Uint8Array;
}

/** The longest side of a working copy. */
export const WORKING_SIDE = 640;
export const THUMBNAIL_SIDE = 256;

/** Shrinks a size until its longest side fits. It never enlarges. */
export function fitInside({ width, height }: Size, side: number): Size {
  const scale = Math.min(1, side / Math.max(width, height));
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
}

/** Grey level, bit-identical to Pillow's. */
export function lumaAt(rgb: Uint8Array, at: number): number {
  // In 32-bit arithmetic throughout, which spares the compiled code a check for overflow at each step.
  const red = Math.imul(19595, rgb[at] as number);
  const green = Math.imul(38470, rgb[(at + 1) | 0] as number);
  const blue = Math.imul(7471, rgb[(at + 2) | 0] as number);
  return (red + green + blue + 32768) >> 16;
}

export type ImageFormat = "jpeg" | "png" | "webp" | "gif" | "avif";

/** Matched against the first bytes, as hex. Any other format, notably SVG, never reaches a decoder. */
const SIGNATURES: [ImageFormat, RegExp][] = [
  ["jpeg", /^ffd8ff/],
  ["png", /^89504e470d0a1a0a/],
  ["gif", /^474946383[79]61/],
  // RIFF, a length, WEBP.
  ["webp", /^52494646.{8}57454250/],
  // A length, ftyp, then brands of which one is avif or avis.
  ["avif", /^.{8}66747970(.{8})*617669(66|73)/],
];

export function formatOf(bytes: Uint8Array): ImageFormat | null {
  const start = Buffer.from(bytes.subarray(0, 48)).toString("hex");
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0] ?? null;
}
