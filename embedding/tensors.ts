import type { Pixels } from "../connectors/images/pixels.ts";
import type { Input, Output } from "../connectors/models/session.ts";

export const CLIP_SIDE = 224;
const CLIP_MEAN = [0.48145466, 0.4578275, 0.40821073];
const CLIP_DEVIATION = [0.26862954, 0.26130258, 0.27577711];

/** Rows of token ids, padded to the longest. */
export function tokenInputs(rows: number[][]): Record<string, Input> {
  const length = Math.max(...rows.map((row) => row.length));
  const tensor = (fill: (token: number) => number): Input => {
    const data = new BigInt64Array(rows.length * length);
    for (const [at, row] of rows.entries()) data.set(row.map(fill).map(BigInt), at * length);
    return { data, shape: [rows.length, length] };
  };
  return { input_ids: tensor((token) => token), attention_mask: tensor(() => 1), token_type_ids: tensor(() => 0) };
}

/** Planes of red, green and blue, scaled as CLIP was trained. */
export function pixelInputs(images: Pixels[]): Record<string, Input> {
  const plane = CLIP_SIDE ** 2;
  const data = new Float32Array(images.length * 3 * plane);
  for (const [row, image] of images.entries()) {
    for (const [channel, mean] of CLIP_MEAN.entries()) {
      const deviation = CLIP_DEVIATION[channel] as number;
      for (let pixel = 0, to = (row * 3 + channel) * plane; pixel < plane; pixel++) {
        data[to++] = ((image.data[pixel * 3 + channel] as number) / 255 - mean) / deviation;
      }
    }
  }
  return { pixel_values: { data, shape: [images.length, 3, CLIP_SIDE, CLIP_SIDE] } };
}

/** One row of an output, normalised. If the output has a vector per token, the first `tokens` are summed. */
export function unitVector({ data, shape }: Output, row: number, tokens = 1): Float32Array {
  const dimensions = shape.at(-1) as number;
  const start = (row * data.length) / (shape[0] as number);
  const sum = new Float32Array(dimensions);
  for (let at = 0; at < tokens * dimensions; at++) {
    sum[at % dimensions] = (sum[at % dimensions] as number) + (data[start + at] as number);
  }
  const length = Math.hypot(...sum) || 1;
  return sum.map((value) => value / length);
}
