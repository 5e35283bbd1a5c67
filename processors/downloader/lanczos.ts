/** Pillow's grey Lanczos resize, to the bit: rows first, weights in fixed point, 8 bits after each pass. */
import { LRUCache } from "lru-cache";
import { lumaAt, type Pixels, type Size, WORKING_SIDE } from "../../connectors/images/pixels.ts";

export const SIDE = 32;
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
 * Four rows, which are filtered side by side so that they share each weight, as the bytes of one little-endian word a column.
 * It is a constant because the compiler then knows its address and length.
 */
const words = new Int32Array(WORKING_SIDE);
const bytes = new Uint8Array(words.buffer);
const LANES = 4;
const sums = new Int32Array(LANES);

/** Shrinks each row to `SIDE` pixels and writes it as a column, so that a second call does the other direction. */
function shrinkAndTurn(grey: Uint8Array, { width, height }: Size, read: typeof readLuma): Uint8Array {
  const taps = tapsByLength.memo(width);
  const turned = new Uint8ClampedArray(SIDE * height);
  for (let top = 0; top < height; top += LANES) {
    const rows = Math.min(LANES, height - top);
    for (let lane = 0; lane < rows; lane++) read(grey, (top + lane) * width, width, lane);
    for (let output = 0; output < SIDE; output++) {
      weigh(taps[output] as Taps);
      for (let lane = 0; lane < rows; lane++) {
        turned[output * height + top + lane] = (sums[lane] as number) >> PRECISION;
      }
    }
  }
  return new Uint8Array(turned.buffer);
}

function weigh({ first, weights }: Taps): void {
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

/** Of a working copy. */
export function shrinkToGrey(pixels: Pixels): Uint8Array {
  return shrinkAndTurn(shrinkAndTurn(pixels.data, pixels, readLuma), { width: pixels.height, height: SIDE }, readGrey);
}
