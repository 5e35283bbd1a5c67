import type { Pixels } from "../../connectors/images/pixels.ts";
import { SIDE, shrinkToGrey } from "./lanczos.ts";

const KEPT = 8;

const COSINES = Array.from({ length: KEPT }, (_, frequency) =>
  Float64Array.from({ length: SIDE }, (_, at) => Math.cos((Math.PI * frequency * (2 * at + 1)) / (2 * SIDE))),
);

/** In a flat image or a gradient most coefficients are noise, and so are the bits that they give. */
const LEAST_TEXTURE = SIDE / 2;

export interface Fingerprint {
  phash: string;
  sketch: Uint8Array | null;
}

/** The hash of Python's `imagehash.phash`, and the sketch that goes with it. */
export function fingerprint(pixels: Pixels): Fingerprint {
  const grey = shrinkToGrey(pixels);
  const coefficients = lowFrequencies(grey);
  const middle = median(coefficients);
  const bits = coefficients.reduce((hash, value) => (hash << 1n) | BigInt(value > middle), 0n);
  const textured = median(coefficients.map(Math.abs)) >= LEAST_TEXTURE;
  return { phash: bits.toString(16).padStart(16, "0"), sketch: textured ? halve(grey) : null };
}

/** The top left of the DCT-II, row by row. */
function lowFrequencies(grey: Uint8Array): number[] {
  const rows = Array.from({ length: SIDE }, (_, row) => grey.subarray(row * SIDE, (row + 1) * SIDE));
  const across = COSINES.map((cosine) => rows.map((row) => dot(row, cosine)));
  // SciPy's transform gives exact zeros for symmetric pictures, where these sums leave rounding errors.
  return COSINES.flatMap((cosine) => across.map((column) => Math.round(dot(column, cosine) * 1e6) / 1e6));
}

function dot(values: ArrayLike<number>, cosine: Float64Array): number {
  let sum = 0;
  for (let at = 0; at < SIDE; at++) sum += (values[at] as number) * (cosine[at] as number);
  return sum;
}

function median(values: number[]): number {
  const sorted = Float64Array.from(values).sort();
  return ((sorted[values.length / 2 - 1] as number) + (sorted[values.length / 2] as number)) / 2;
}

function halve(grey: Uint8Array): Uint8Array {
  const half = SIDE / 2;
  return Uint8Array.from({ length: half * half }, (_, cell) => {
    const corner = Math.floor(cell / half) * 2 * SIDE + (cell % half) * 2;
    return [0, 1, SIDE, SIDE + 1].reduce((sum, step) => sum + (grey[corner + step] as number), 2) >> 2;
  });
}
