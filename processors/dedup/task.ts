import { decode, measure } from "../../connectors/images/codec.ts";
import { fitInside, type Size } from "../../connectors/images/pixels.ts";
import { type Difference, difference } from "./difference.ts";

/** Large enough that the text of a screenshot can still be told apart. */
const LONGEST_SIDE = 2048;
const MOST: Difference = { wear: 0.22, edit: 24, colour: 48 };
/** Large pictures are first compared small, where most edits already show, at a fraction of the cost. */
const GLANCE = { abovePixels: 600_000, side: 384, plainEdit: 40 };

export interface CompareJob {
  first: Uint8Array;
  second: Uint8Array;
}

/** Whether two files show one picture: no spot may differ by more than resizing and compression explain. */
export async function compare({ first, second }: CompareJob): Promise<boolean> {
  const [a, b] = await Promise.all([measure(first), measure(second)]);
  const [small, large] = a.width * a.height <= b.width * b.height ? [a, b] : [b, a];
  const rounding = 1 / small.width + 1 / small.height;
  if (Math.abs((small.width * large.height) / (small.height * large.width) - 1) > rounding + 0.005) return false;
  const differenceAt = async (size: Size): Promise<Difference> =>
    difference(...(await Promise.all([decode(first, size, a), decode(second, size, b)])));
  if (small.width * small.height > GLANCE.abovePixels) {
    if ((await differenceAt(fitInside(small, GLANCE.side))).edit > GLANCE.plainEdit) return false;
  }
  const { wear, edit, colour } = await differenceAt(fitInside(small, LONGEST_SIDE));
  return wear <= MOST.wear && edit <= MOST.edit && colour <= MOST.colour;
}
