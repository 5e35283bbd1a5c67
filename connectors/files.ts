import { randomUUID } from "node:crypto";
import { mkdirSync, renameSync, rmSync, type WriteFileOptions, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Writes a temporary file and renames it, so no reader sees part of a file. A function writes it at the given path. */
export async function writeAtomically(
  file: string,
  content: string | Buffer | ((partial: string) => Promise<void>),
  options?: WriteFileOptions,
): Promise<void> {
  // No blob key starts with a dot, so a file left by a crash is never read as a blob.
  const partial = join(dirname(file), `.${randomUUID()}.partial`);
  // Synchronous, because five trips to Node's thread pool cost more than writing a blob.
  mkdirSync(dirname(file), { recursive: true });
  try {
    if (typeof content === "function") await content(partial);
    else writeFileSync(partial, content, options);
    renameSync(partial, file);
  } catch (error) {
    rmSync(partial, { force: true });
    throw error;
  }
}
