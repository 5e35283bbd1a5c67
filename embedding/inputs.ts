import type { Pixels } from "../connectors/images/pixels.ts";
import type { Input, Output } from "../connectors/models/session.ts";

/** The sentence model was trained on texts of 128 tokens, and loses detail over longer ones. */
export const CHUNK_TOKENS = 126;
const OVERLAP = 16;
/** The most tokens of a chunk that the thread's title may use. */
const CONTEXT_TOKENS = 24;

/**
 * Cuts a text's tokens into overlapping chunks of similar length, to be embedded one by one. Each starts with the
 * context, since a reply often makes sense only under its thread's title.
 */
export function chunksOf(tokens: number[], context: number[]): number[][] {
  const lead = context.slice(0, CONTEXT_TOKENS);
  const count = Math.max(1, Math.ceil((tokens.length - OVERLAP) / (CHUNK_TOKENS - lead.length - OVERLAP)));
  const startOf = (chunk: number): number => Math.floor((chunk * (tokens.length - OVERLAP)) / count);
  return Array.from({ length: count }, (_, at) => lead.concat(tokens.slice(startOf(at), startOf(at + 1) + OVERLAP)));
}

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
