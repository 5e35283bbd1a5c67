import { createWriteStream, readdirSync, realpathSync, rmSync, statSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Bytes, type FileChunk, writeFiles } from "../../dataset/export/formats/output.ts";
import { UserError } from "../../schemas/errors.ts";
import { EXIT } from "../exit.ts";

/** A file is replaced whole or not at all, so a failed export never passes for a short one. */
export async function writeOutput(path: string, chunks: AsyncIterable<Bytes>): Promise<void> {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing?.isDirectory()) throw new UserError(`${path} is a folder. Give --out the name of a file.`);
  // A pipe or a device, such as /dev/stdout, is written to and never replaced.
  if (existing && !existing.isFile()) return pipeline(chunks, createWriteStream(path));
  await whole(existing ? realpathSync(path) : path, (partial) => pipeline(chunks, createWriteStream(partial)));
}

/** Likewise a folder, which must be new or empty, since files of an earlier export would pass for part of this one. */
export async function writeFolder(path: string, pieces: AsyncIterable<FileChunk>): Promise<void> {
  const existing = statSync(resolve(path), { throwIfNoEntry: false });
  if (existing && !existing.isDirectory()) throw new UserError(`${path} is a file. Give --out a folder to make.`);
  if (existing && readdirSync(path).length > 0) {
    throw new UserError(`${path} is not empty. Delete it, or give --out another folder.`);
  }
  const fill = (partial: string): Promise<unknown> => writeFiles(partial, pieces);
  if (!existing) return whole(resolve(path), fill);
  // The folder itself stays, for it may be a mount point or someone's working directory.
  await whole(join(path, ".export"), fill, async (partial) => {
    for (const name of readdirSync(partial)) await rename(join(partial, name), join(path, name));
  });
}

async function whole(
  target: string,
  write: (partial: string) => Promise<unknown>,
  finish = (partial: string): Promise<void> => rename(partial, target),
): Promise<void> {
  const partial = `${target}.${process.pid}.partial`;
  const interrupted = (): never => {
    rmSync(partial, { force: true, recursive: true });
    process.exit(EXIT.interrupted);
  };
  await mkdir(dirname(target), { recursive: true });
  process.on("SIGINT", interrupted).on("SIGTERM", interrupted);
  try {
    await write(partial);
    await finish(partial);
  } finally {
    process.off("SIGINT", interrupted).off("SIGTERM", interrupted);
    await rm(partial, { force: true, recursive: true });
  }
}
