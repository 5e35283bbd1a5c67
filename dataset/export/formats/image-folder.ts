import { samples } from "../samples.ts";
import type { Selection } from "../selection.ts";
import type { FileChunk } from "./output.ts";

const METADATA = "metadata.jsonl";

/** What `load_dataset("imagefolder")` reads. Subfolders keep each below the Hub's limit of 10,000 files. */
export async function* imageFolder(selection: Selection): AsyncGenerator<FileChunk> {
  yield { path: METADATA, bytes: "" };
  for await (const { key, extension, bytes, text, row } of samples(selection, ["jpeg", "png", "webp", "gif"])) {
    const path = `images/${key.slice(0, 2)}/${key}.${extension}`;
    yield { path, bytes };
    yield { path: METADATA, bytes: `${JSON.stringify({ file_name: path, text, ...row })}\n` };
  }
}
