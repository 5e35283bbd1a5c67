import { existsSync } from "node:fs";
import { join } from "node:path";
import { type ModelSource, obtain, sha256OfFile } from "../connectors/models/store.ts";
import { UserError } from "../schemas/errors.ts";
import { idOf } from "../schemas/ids.ts";

/** Paths of the files that turn text into vectors. `name` identifies the vector space. */
export interface TextModel {
  name: string;
  text: string;
  tokenizer: string;
}

/** Two encoders, which put text and images in one vector space. */
export interface ImageModel extends TextModel {
  vision: string;
}

type Files<Model> = Record<Exclude<keyof Model, "name">, { path: string; sha256: string }>;

// Both are the full-precision files. The 8-bit ones have no CUDA kernels, and their results depend on the batch.
const SENTENCE_FILES: Files<TextModel> = {
  tokenizer: { path: "tokenizer.json", sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0" },
  text: { path: "onnx/model.onnx", sha256: "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e" },
};

const CLIP_FILES: Files<ImageModel> = {
  tokenizer: { path: "tokenizer.json", sha256: "f7f3b7af117d467b58374797691a6438d3e6b9e9cef800dfd5dced7f697a90cd" },
  text: { path: "onnx/text_model.onnx", sha256: "3f6571f5bad13a97c469c1622e1cfc4d9aef78b79fdbfcff804ca357bfada8cc" },
  vision: {
    path: "onnx/vision_model.onnx",
    sha256: "fd6e1402a588279d1723c7534d4bcba5bc0b14b47dfab0e46f8c47b8270d7d40",
  },
};

export const SENTENCE_MODEL = "all-MiniLM-L6-v2";
const CLIP_MODEL = "clip-vit-base-patch32";

async function obtainAll<Model>(
  name: string,
  files: Files<Model>,
  source: ModelSource,
  stopping?: AbortSignal,
): Promise<Model> {
  const model: Record<string, string> = { name };
  for (const [part, file] of Object.entries<Files<TextModel>["text"]>(files)) {
    model[part] = await obtain({ repository: `Xenova/${name}`, ...file }, source, stopping);
  }
  return model as Model;
}

export function obtainTextModel(source: ModelSource, stopping?: AbortSignal): Promise<TextModel> {
  return obtainAll<TextModel>(SENTENCE_MODEL, SENTENCE_FILES, source, stopping);
}

/** `folder` is `--image-model`, laid out like the default's repository. The model is named by a hash of its files. */
export async function obtainImageModel(
  folder: string | null,
  source: ModelSource,
  stopping?: AbortSignal,
): Promise<ImageModel> {
  if (!folder) return obtainAll<ImageModel>(CLIP_MODEL, CLIP_FILES, source, stopping);
  const find = (part: keyof Files<ImageModel>): string => {
    const path = join(folder, CLIP_FILES[part].path);
    if (!existsSync(path)) throw new UserError(`--image-model ${folder} holds no ${CLIP_FILES[part].path}`);
    return path;
  };
  const files = { tokenizer: find("tokenizer"), text: find("text"), vision: find("vision") };
  const hashes = await Promise.all(Object.values(files).map(sha256OfFile));
  return { name: `clip-${idOf(...hashes).slice(0, 12)}`, ...files };
}
