import { readFileSync } from "node:fs";
import { Tokenizer } from "@huggingface/tokenizers";
import { LRUCache } from "lru-cache";
import { decode } from "../connectors/images/codec.ts";
import type { Device } from "../connectors/models/devices.ts";
import { inBatches, infer, type Output } from "../connectors/models/session.ts";
import { UserError } from "../schemas/errors.ts";
import { CLIP_SIDE, chunksOf, pixelInputs, tokenInputs, unitVector } from "./inputs.ts";
import type { ImageModel, TextModel } from "./models.ts";

const CLIP_TOKENS = 77;
const BATCH = { cpu: 4, cuda: 32 };

const tokenizers = new LRUCache<string, Tokenizer>({
  max: 2,
  memoMethod: (path) => new Tokenizer(JSON.parse(readFileSync(path, "utf8")), {}),
});

export interface Passage {
  text: string;
  /** Leads each chunk of the text. */
  context: string | null;
}

export interface Job<Model, Item> {
  model: Model;
  device: Device;
  items: Item[];
}

function named(outputs: Map<string, Output>, name: string, path: string): Output {
  const output = outputs.get(name);
  if (!output) throw new UserError(`${path} has no output named ${name}, so it is not an export that gleaner can use`);
  return output;
}

/** For each passage, a unit vector for each of its chunks. */
export async function embedPassages({ model, device, items }: Job<TextModel, Passage>): Promise<Float32Array[][]> {
  const tokenizer = tokenizers.memo(model.tokenizer);
  const tokensOf = (text: string): number[] => tokenizer.encode(text, { add_special_tokens: false }).ids;
  const [start, end] = tokenizer.encode("").ids as [number, number];
  const chunked = items.map(({ text, context }) => chunksOf(tokensOf(text), tokensOf(context ?? "")));
  const rows = chunked.flat().map((chunk) => [start, ...chunk, end]);
  const batching = { shapeOf: (row: number[]) => Math.ceil(row.length / 8), size: BATCH[device] };
  const vectors = await inBatches(rows, batching, async (batch) => {
    const output = named(await infer(model.text, device, tokenInputs(batch)), "last_hidden_state", model.text);
    return batch.map((tokens, row) => unitVector(output, row, tokens.length));
  });
  let taken = 0;
  return chunked.map((chunks) => chunks.map(() => vectors[taken++] as Float32Array));
}

/** A unit vector for each image file. As in CLIP's training, it is of the largest square in the middle. */
export async function embedImages({ model, device, items }: Job<ImageModel, Uint8Array>): Promise<Float32Array[]> {
  const square = { width: CLIP_SIDE, height: CLIP_SIDE };
  const images = await Promise.all(items.map((bytes) => decode(bytes, square, { fit: "cover" })));
  return inBatches(images, { shapeOf: () => CLIP_SIDE, size: BATCH[device] }, async (batch) => {
    const output = named(await infer(model.vision, device, pixelInputs(batch)), "image_embeds", model.vision);
    return batch.map((_, row) => unitVector(output, row));
  });
}

/** Where a description of an image lies among the vectors of images. */
export async function embedCaption({ model, text }: { model: ImageModel; text: string }): Promise<Float32Array> {
  const { ids } = tokenizers.memo(model.tokenizer).encode(text);
  // CLIP reads its result off the end marker, so a long text is cut before it.
  const tokens = [...ids.slice(0, -1).slice(0, CLIP_TOKENS - 1), ...ids.slice(-1)];
  return unitVector(named(await infer(model.text, "cpu", tokenInputs([tokens])), "text_embeds", model.text), 0);
}
