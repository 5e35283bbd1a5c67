/** Tells an edit from the wear of resizing and compression: wear is spread over every edge, and an edit is local. */
import { lumaAt, type Pixels, type Size } from "../../connectors/images/pixels.ts";

/** Ringing cancels out within a window this wide, and the stroke of a letter does not. */
const BRIGHTNESS_WINDOW = 3;
/** Codecs keep colour more coarsely than brightness. */
const COLOUR_WINDOW = 16;
const TILE = 12;
/** A tile with less contrast says nothing about wear. */
const LEAST_CONTRAST = 24;
/** Compression wears flat tiles too, as if they had this much contrast. */
const BASE_CONTRAST = 64;

export interface Difference {
  /** The error of a typical detailed tile, as a share of its contrast. */
  wear: number;
  /** The largest difference in brightness beyond twice the wear, in levels of 255. */
  edit: number;
  /** The largest difference in colour, in levels of 255. */
  colour: number;
}

/** Both pictures must have one size. */
export function difference(a: Pixels, b: Pixels): Difference {
  const { luma, red, blue, contrasts } = subtract(a, b);
  const errors = worstByTile(luma, a, BRIGHTNESS_WINDOW);
  const scale = (tile: number): number => (contrasts[tile] as number) + BASE_CONTRAST;
  const shares = errors
    .map((error, tile) => error / scale(tile))
    .filter((_, tile) => (contrasts[tile] as number) > LEAST_CONTRAST)
    .sort();
  const wear = shares[Math.floor(shares.length * 0.75)] ?? 0;
  const largest = (values: Float32Array): number => values.reduce((most, value) => Math.max(most, value), 0);
  return {
    wear,
    edit: largest(errors.map((error, tile) => error - 2 * wear * scale(tile))),
    colour: Math.max(...[red, blue].map((plane) => largest(worstByTile(plane, a, COLOUR_WINDOW)))),
  };
}

const tilesAlong = (length: number): number => Math.ceil(length / TILE);

function subtract(a: Pixels, b: Pixels): Record<"luma" | "red" | "blue" | "contrasts", Int16Array> {
  const { width, height } = a;
  const plane = (): Int16Array => new Int16Array(width * height);
  const [luma, red, blue] = [plane(), plane(), plane()];
  const lightest = new Int16Array(tilesAlong(width) * tilesAlong(height));
  const darkest = new Int16Array(lightest.length).fill(255);
  for (let y = 0, pixel = 0; y < height; y++) {
    const firstTile = Math.floor(y / TILE) * tilesAlong(width);
    for (let x = 0; x < width; x++, pixel++) {
      const at = pixel * 3;
      const inA = lumaAt(a.data, at);
      const inB = lumaAt(b.data, at);
      luma[pixel] = inA - inB;
      red[pixel] = (a.data[at] as number) - (b.data[at] as number) - inA + inB;
      blue[pixel] = (a.data[at + 2] as number) - (b.data[at + 2] as number) - inA + inB;
      const tile = firstTile + ((x / TILE) | 0);
      lightest[tile] = Math.max(lightest[tile] as number, inA, inB);
      darkest[tile] = Math.min(darkest[tile] as number, inA, inB);
    }
  }
  return { luma, red, blue, contrasts: lightest.map((level, tile) => level - (darkest[tile] as number)) };
}

/** For each tile, the mean furthest from zero over the square windows centred in it. */
function worstByTile(plane: Int16Array, { width, height }: Size, side: number): Float32Array {
  const worst = new Float32Array(tilesAlong(width) * tilesAlong(height));
  const columns = new Int32Array(width);
  const half = side >> 1;
  for (let y = 0; y < height; y++) {
    const firstTile = Math.floor(Math.max(0, y - half) / TILE) * tilesAlong(width);
    for (let x = 0, sum = 0; x < width; x++) {
      const leaving = y >= side ? (plane[(y - side) * width + x] as number) : 0;
      const column = (columns[x] as number) + (plane[y * width + x] as number) - leaving;
      columns[x] = column;
      sum += column - (x >= side ? (columns[x - side] as number) : 0);
      const tile = firstTile + ((Math.max(0, x - half) / TILE) | 0);
      if (Math.abs(sum) > (worst[tile] as number)) worst[tile] = Math.abs(sum);
    }
  }
  return worst.map((sum) => sum / side ** 2);
}
