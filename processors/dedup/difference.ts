import { lumaAt, type Pixels } from "../../connectors/images/pixels.ts";

/** The largest differences between two pictures of one size, in levels of 255. */
export interface Difference {
  brightness: number;
  colour: number;
}

/** Compression and resampling errors cancel out within a window this wide, and the stroke of a letter does not. */
const BRIGHTNESS_WINDOW = 5;
/** Codecs keep colour more coarsely than brightness. */
const COLOUR_WINDOW = 16;

export function difference(a: Pixels, b: Pixels): Difference {
  const count = a.width * a.height;
  const [luma, red, blue] = [new Int16Array(count), new Int16Array(count), new Int16Array(count)];
  for (let pixel = 0, at = 0; pixel < count; pixel++, at += 3) {
    const brighter = lumaAt(a.data, at) - lumaAt(b.data, at);
    luma[pixel] = brighter;
    red[pixel] = (a.data[at] as number) - (b.data[at] as number) - brighter;
    blue[pixel] = (a.data[at + 2] as number) - (b.data[at + 2] as number) - brighter;
  }
  const worst = (plane: Int16Array, window: number): number => worstMean(plane, a.width, a.height, window);
  return {
    brightness: worst(luma, BRIGHTNESS_WINDOW),
    colour: Math.max(worst(red, COLOUR_WINDOW), worst(blue, COLOUR_WINDOW)),
  };
}

/** The mean furthest from zero over every square window. */
function worstMean(plane: Int16Array, width: number, height: number, window: number): number {
  const side = Math.min(window, width, height);
  const columns = new Int32Array(width);
  let worst = 0;
  for (let y = 0; y < height; y++) {
    let sum = 0;
    for (let x = 0; x < width; x++) {
      const leaving = y >= side ? (plane[(y - side) * width + x] as number) : 0;
      const column = (columns[x] as number) + (plane[y * width + x] as number) - leaving;
      columns[x] = column;
      sum += column - (x >= side ? (columns[x - side] as number) : 0);
      worst = Math.max(worst, Math.abs(sum));
    }
  }
  return worst / side ** 2;
}
