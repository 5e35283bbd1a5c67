import { ZipFile } from "yazl";
import { datasetCard } from "../card.ts";
import { samples } from "../samples.ts";
import type { Selection } from "../selection.ts";
import { drained } from "./output.ts";

/** Kohya reads a folder's name as the number of repeats, then the class. */
const FOLDER = "1_images";

/** Each image beside a `.txt` file of the same name, which holds its caption. */
export async function* kohyaZip(selection: Selection): AsyncGenerator<Buffer> {
  const zip = new ZipFile();
  const add = (path: string, bytes: Buffer): void => zip.addBuffer(bytes, path, { compress: false });
  for await (const { key, extension, bytes, text } of samples(selection, ["jpeg", "png", "webp"])) {
    add(`${FOLDER}/${key}.${extension}`, bytes);
    // Kohya refuses a caption file with no line in it.
    add(`${FOLDER}/${key}.txt`, Buffer.from(`${text}\n`));
    yield* drained(zip.outputStream);
  }
  add("README.md", Buffer.from(datasetCard(selection)));
  zip.end();
  yield* zip.outputStream as AsyncIterable<Buffer>;
}
