// The second check of near duplicates: two images with close hashes are decoded at one size and compared tile by tile.
// Resizing and compression add noise along every edge, whereas an edit is local, so a tile that differs by much more
// than the typical noise means that the images are different.
import { decode, measure } from "../../connectors/images/codec.ts";
import { fitInside, lumaAt, type Pixels, type Size } from "../../connectors/images/pixels.ts";

/** Large enough that the text of a screenshot can still be told apart. */
const LONGEST_SIDE = 2048;
const MAX_DIFFERENCE: Difference = { noise: 0.22, edit: 24, colour: 48 };
/** Large images are first compared at a small size, where most edits already show, at a fraction of the cost. */
const PREVIEW = { abovePixels: 600_000, side: 384, maxEdit: 40 };

export interface CompareJob {
  first: Uint8Array;
  second: Uint8Array;
}

/** Whether two files are the same image, apart from resizing and compression. */
export async function compare({ first, second }: CompareJob): Promise<boolean> {
  const [a, b] = await Promise.all([measure(first), measure(second)]);
  const [small, large] = a.width * a.height <= b.width * b.height ? [a, b] : [b, a];
  const rounding = 1 / small.width + 1 / small.height;
  if (Math.abs((small.width * large.height) / (small.height * large.width) - 1) > rounding + 0.005) return false;
  const differenceAt = async (size: Size): Promise<Difference> =>
    difference(...(await Promise.all([decode(first, size, a), decode(second, size, b)])));
  if (small.width * small.height > PREVIEW.abovePixels) {
    if ((await differenceAt(fitInside(small, PREVIEW.side))).edit > PREVIEW.maxEdit) return false;
  }
  const { noise, edit, colour } = await differenceAt(fitInside(small, LONGEST_SIDE));
  return noise <= MAX_DIFFERENCE.noise && edit <= MAX_DIFFERENCE.edit && colour <= MAX_DIFFERENCE.colour;
}

const TILE = 12;
/** Tiles with less contrast are left out of the noise estimate. */
const MIN_CONTRAST = 24;
/** Compression adds noise to flat tiles too, as if they had this much contrast. */
const BASE_CONTRAST = 64;

interface Difference {
  /** The error of a typical detailed tile, as a fraction of its contrast. */
  noise: number;
  /** The largest difference in brightness beyond twice the noise, in levels of 255. */
  edit: number;
  /** The largest difference in the mean colour of a tile, in levels of 255. */
  colour: number;
}

interface Tile {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** Both images must have the same size. */
function difference(a: Pixels, b: Pixels): Difference {
  const tiles = tilesOf(a);
  // With a border of zeros, so that every pixel has eight neighbours.
  const deltas = new Int16Array((a.width + 2) * (a.height + 2));
  const measured = tiles
    .map((tile) => ({ tile, ...subtract(a, b, tile, deltas) }))
    .map(({ tile, contrast, colour }) => ({ contrast, colour, error: worstError(deltas, a.width + 2, tile) }));
  const detailed = measured.filter(({ contrast }) => contrast > MIN_CONTRAST);
  const ratios = Float32Array.from(detailed, ({ error, contrast }) => error / (contrast + BASE_CONTRAST)).sort();
  const noise = ratios[Math.floor(ratios.length * 0.75)] ?? 0;
  const found = { noise, edit: 0, colour: 0 };
  for (const { error, contrast, colour } of measured) {
    found.edit = Math.max(found.edit, error - 2 * noise * (contrast + BASE_CONTRAST));
    found.colour = Math.max(found.colour, colour);
  }
  return found;
}

function tilesOf({ width, height }: Size): Tile[] {
  const tiles: Tile[] = [];
  for (let top = 0; top < height; top += TILE) {
    for (let left = 0; left < width; left += TILE) {
      tiles.push({ left, top, right: Math.min(width, left + TILE), bottom: Math.min(height, top + TILE) });
    }
  }
  return tiles;
}

/** Writes a tile's brightness differences to `deltas`. Colour is compared by its mean: codecs store it coarsely. */
function subtract(a: Pixels, b: Pixels, tile: Tile, deltas: Int16Array): { contrast: number; colour: number } {
  const [{ data: one, width }, { data: other }] = [a, b];
  let darkest = 255;
  let lightest = 0;
  let red = 0;
  let blue = 0;
  for (let y = tile.top; y < tile.bottom; y++) {
    let to = (y + 1) * (width + 2) + tile.left + 1;
    for (let at = (y * width + tile.left) * 3, end = (y * width + tile.right) * 3; at < end; at += 3) {
      const luma = lumaAt(one, at);
      const delta = luma - lumaAt(other, at);
      deltas[to++] = delta;
      red += (one[at] as number) - (other[at] as number) - delta;
      blue += (one[at + 2] as number) - (other[at + 2] as number) - delta;
      darkest = Math.min(darkest, luma, luma - delta);
      lightest = Math.max(lightest, luma, luma - delta);
    }
  }
  return { contrast: lightest - darkest, colour: Math.max(Math.abs(red), Math.abs(blue)) / TILE ** 2 };
}

/** The worst mean of 3 by 3 pixels. Ringing cancels out in such a window, and the stroke of a letter does not. */
function worstError(deltas: Int16Array, rowLength: number, tile: Tile): number {
  const column = (at: number): number =>
    (deltas[at] as number) + (deltas[at + rowLength] as number) + (deltas[at + 2 * rowLength] as number);
  let worst = 0;
  for (let y = tile.top; y < tile.bottom; y++) {
    const start = y * rowLength + tile.left;
    let before = column(start);
    let here = column(start + 1);
    for (let at = start + 2, end = y * rowLength + tile.right + 2; at < end; at++) {
      const after = column(at);
      worst = Math.max(worst, Math.abs(before + here + after));
      before = here;
      here = after;
    }
  }
  return worst / 9;
}
