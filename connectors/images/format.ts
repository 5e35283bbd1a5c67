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
