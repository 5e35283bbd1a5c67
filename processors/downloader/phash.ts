// The perceptual hash (pHash), bit for bit that of Python's `imagehash.phash`. The image is shrunk to 32 by 32 grey
// pixels, and each of the 8 by 8 lowest DCT coefficients gives one bit: whether it is above their median.
import { LRUCache } from "lru-cache";
import { lumaAt, type Pixels, type Size, WORKING_SIDE } from "../../connectors/images/pixels.ts";

const SIDE = 32;
const KEPT = 8;

const COSINES = Array.from({ length: KEPT }, (_, frequency) =>
  Float64Array.from({ length: SIDE }, (_, at) => Math.cos((Math.PI * frequency * (2 * at + 1)) / (2 * SIDE))),
);

/** In a flat image or a gradient most coefficients are noise, and so are the bits that they give. */
const MIN_TEXTURE = SIDE / 2;

export interface Fingerprint {
  phash: string;
  sketch: Uint8Array | null;
}

/** The hash, and a 16 by 16 grey sketch that ranks candidate duplicates (null for an image with too little texture). */
export function fingerprint(pixels: Pixels): Fingerprint {
  const grey = shrinkToGrey(pixels);
  const coefficients = lowFrequencies(grey);
  const middle = median(coefficients);
  const bits = coefficients.reduce((hash, value) => (hash << 1n) | BigInt(value > middle), 0n);
  const textured = median(coefficients.map(Math.abs)) >= MIN_TEXTURE;
  return { phash: bits.toString(16).padStart(16, "0"), sketch: textured ? halve(grey) : null };
}

/** The top left of the DCT-II, row by row. */
function lowFrequencies(grey: Uint8Array): number[] {
  const rows = Array.from({ length: SIDE }, (_, row) => grey.subarray(row * SIDE, (row + 1) * SIDE));
  const across = COSINES.map((cosine) => rows.map((row) => dot(row, cosine)));
  // Rounded, because SciPy gives exact zeros for symmetric images, where these sums leave rounding errors.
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

const PRECISION = 22;

/** The weights of one output pixel, which start at input pixel `first`. */
interface Taps {
  first: number;
  weights: Int32Array;
}

const sinc = (x: number): number => (x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x));
const lanczos = (x: number): number => (x >= -3 && x < 3 ? sinc(x) * sinc(x / 3) : 0);

function tapsFor(length: number): Taps[] {
  const scale = length / SIDE;
  const stretch = Math.max(1, scale);
  return Array.from({ length: SIDE }, (_, output) => {
    const centre = (output + 0.5) * scale;
    const first = Math.max(0, Math.trunc(centre - 3 * stretch + 0.5));
    const end = Math.min(length, Math.trunc(centre + 3 * stretch + 0.5));
    const exact = new Float64Array(end - first).map((_, tap) => lanczos((first + tap - centre + 0.5) / stretch));
    const total = exact.reduce((sum, weight) => sum + weight);
    return {
      first,
      weights: new Int32Array(exact.map((weight) => (weight / total) * 2 ** PRECISION + (weight < 0 ? -0.5 : 0.5))),
    };
  });
}

const tapsByLength = new LRUCache<number, Taps[]>({ max: WORKING_SIDE, memoMethod: tapsFor });

/**
 * Four rows, interleaved as one little-endian word per column, to be filtered together and share each weight.
 * It is a module constant so that the JIT compiler knows its address and length.
 */
const words = new Int32Array(WORKING_SIDE);
const bytes = new Uint8Array(words.buffer);
const LANES = 4;
const sums = new Int32Array(LANES);

/** Shrinks each row to `SIDE` pixels and writes it as a column, so that a second call does the other direction. */
function resizePass(grey: Uint8Array, { width, height }: Size, read: typeof readLuma): Uint8Array {
  const taps = tapsByLength.memo(width);
  const transposed = new Uint8ClampedArray(SIDE * height);
  for (let top = 0; top < height; top += LANES) {
    const rows = Math.min(LANES, height - top);
    for (let lane = 0; lane < rows; lane++) read(grey, (top + lane) * width, width, lane);
    for (let output = 0; output < SIDE; output++) {
      convolve(taps[output] as Taps);
      for (let lane = 0; lane < rows; lane++) {
        transposed[output * height + top + lane] = (sums[lane] as number) >> PRECISION;
      }
    }
  }
  return new Uint8Array(transposed.buffer);
}

function convolve({ first, weights }: Taps): void {
  let a = 1 << (PRECISION - 1);
  let b = a;
  let c = a;
  let d = a;
  for (let tap = 0; tap < weights.length; tap++) {
    const weight = weights[tap] as number;
    const word = words[(first + tap) | 0] as number;
    a = (a + Math.imul(word & 255, weight)) | 0;
    b = (b + Math.imul((word >> 8) & 255, weight)) | 0;
    c = (c + Math.imul((word >> 16) & 255, weight)) | 0;
    d = (d + Math.imul(word >>> 24, weight)) | 0;
  }
  sums[0] = a;
  sums[1] = b;
  sums[2] = c;
  sums[3] = d;
}

function readLuma(rgb: Uint8Array, pixel: number, count: number, lane: number): void {
  for (let to = lane, from = pixel * 3, end = count * LANES; to < end; to = (to + LANES) | 0, from = (from + 3) | 0) {
    bytes[to] = lumaAt(rgb, from);
  }
}

function readGrey(grey: Uint8Array, pixel: number, count: number, lane: number): void {
  for (let at = 0; at < count; at++) bytes[at * LANES + lane] = grey[pixel + at] as number;
}

/** Pillow's grey Lanczos resize, bit for bit: rows first, fixed-point weights, 8 bits after each pass. */
function shrinkToGrey(pixels: Pixels): Uint8Array {
  return resizePass(resizePass(pixels.data, pixels, readLuma), { width: pixels.height, height: SIDE }, readGrey);
}
