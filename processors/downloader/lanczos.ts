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

/** Rows that are filtered side by side, interleaved, so that they share each weight and stay in the first cache. */
const LANES = 4;

/** Shrinks each row to `SIDE` pixels and writes it as a column, so that a second call does the other direction. */
function shrinkAndTurn(data: ArrayLike<number>, size: Size, read: typeof readLuma): Uint8ClampedArray {
  const { width, height } = size;
  const taps = tapsByLength.memo(width);
  const turned = new Uint8ClampedArray(SIDE * height);
  const [lanes, sums] = [new Int32Array(width * LANES), new Int32Array(LANES)];
  for (let top = 0; top < height; top += LANES) {
    const rows = Math.min(LANES, height - top);
    for (let lane = 0; lane < rows; lane++) read(data, (top + lane) * width, lanes, lane);
    for (let output = 0; output < SIDE; output++) {
      weigh(lanes, taps[output] as Taps, sums);
      for (let lane = 0; lane < rows; lane++)
        turned[output * height + top + lane] = (sums[lane] as number) >> PRECISION;
    }
  }
  return turned;
}

function weigh(lanes: Int32Array, { first, weights }: Taps, sums: Int32Array): void {
  let a = 1 << (PRECISION - 1);
  let b = a;
  let c = a;
  let d = a;
  for (let tap = 0, at = first * LANES; tap < weights.length; tap++, at = (at + LANES) | 0) {
    const weight = weights[tap] as number;
    a = (a + Math.imul(lanes[at] as number, weight)) | 0;
    b = (b + Math.imul(lanes[(at + 1) | 0] as number, weight)) | 0;
    c = (c + Math.imul(lanes[(at + 2) | 0] as number, weight)) | 0;
    d = (d + Math.imul(lanes[(at + 3) | 0] as number, weight)) | 0;
  }
  sums[0] = a;
  sums[1] = b;
  sums[2] = c;
  sums[3] = d;
}

function readLuma(rgb: ArrayLike<number>, pixel: number, lanes: Int32Array, lane: number): void {
  for (let to = lane, from = pixel * 3; to < lanes.length; to += LANES, from += 3) lanes[to] = lumaAt(rgb, from);
}

function readGrey(grey: ArrayLike<number>, pixel: number, lanes: Int32Array, lane: number): void {
  for (let to = lane, from = pixel; to < lanes.length; to += LANES, from++) lanes[to] = grey[from] as number;
}

export function shrinkToGrey(pixels: Pixels): Uint8ClampedArray {
  return shrinkAndTurn(shrinkAndTurn(pixels.data, pixels, readLuma), { width: pixels.height, height: SIDE }, readGrey);
}
