/** Pillow's grey Lanczos resize, to the bit: rows first, weights in fixed point, 8 bits after each pass. */
import { LRUCache } from "lru-cache";
import { lumaAt, type Pixels } from "../../connectors/images/pixels.ts";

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
    const exact = Array.from({ length: end - first }, (_, tap) => lanczos((first + tap - centre + 0.5) / stretch));
    const total = exact.reduce((sum, weight) => sum + weight);
    const fixed = exact.map((weight) => Math.trunc((weight / total) * 2 ** PRECISION + (weight < 0 ? -0.5 : 0.5)));
    return { first, weights: Int32Array.from(fixed) };
  });
}

const tapsByLength = new LRUCache<number, Taps[]>({ max: 640, memoMethod: tapsFor });

/** Shrinks each row to `SIDE` pixels and writes it as a column, so that a second call does the other direction. */
function shrinkAndTurn(grey: Uint8ClampedArray, width: number, height: number): Uint8ClampedArray {
  const turned = new Uint8ClampedArray(SIDE * height);
  for (const [output, { first, weights }] of tapsByLength.memo(width).entries()) {
    for (let row = 0; row < height; row++) {
      const start = row * width + first;
      let sum = 1 << (PRECISION - 1);
      for (let tap = 0; tap < weights.length; tap++) {
        sum = (sum + Math.imul(grey[start + tap] as number, weights[tap] as number)) | 0;
      }
      turned[output * height + row] = sum >> PRECISION;
    }
  }
  return turned;
}

export function shrinkToGrey({ data, width, height }: Pixels): Uint8ClampedArray {
  const grey = new Uint8ClampedArray(width * height);
  for (let pixel = 0; pixel < grey.length; pixel++) grey[pixel] = lumaAt(data, pixel * 3);
  return shrinkAndTurn(shrinkAndTurn(grey, width, height), height, SIDE);
}
