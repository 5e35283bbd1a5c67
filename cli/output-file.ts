import { createWriteStream, realpathSync, statSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { UserError } from "../schemas/errors.ts";

/** A file is replaced whole or not at all, so a failed export never passes for a short one. */
export async function writeOutput(path: string, chunks: AsyncIterable<string | Buffer>): Promise<void> {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing?.isDirectory()) throw new UserError(`${path} is a folder. Give --out the name of a file.`);
  // A pipe or a device, such as /dev/stdout, is written to and never replaced.
  if (existing && !existing.isFile()) return pipeline(chunks, createWriteStream(path));
  const file = existing ? realpathSync(path) : path;
  const partial = `${file}.${process.pid}.partial`;
  await mkdir(dirname(file), { recursive: true });
  try {
    await pipeline(chunks, createWriteStream(partial));
    await rename(partial, file);
  } finally {
    await rm(partial, { force: true });
  }
}
