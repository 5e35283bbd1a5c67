import { randomUUID } from "node:crypto";
import type { WriteFileOptions } from "node:fs";
import { accessSync, constants, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { codeOf, messageOf, UserError } from "../schemas/errors.ts";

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

/** Where downloads that all projects share are kept: models and servers. */
export function cacheFolder(env: NodeJS.ProcessEnv): string {
  return resolve(env.GLEANER_CACHE || join(env.XDG_CACHE_HOME || join(homedir(), ".cache"), "gleaner"));
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findProgram(names: string[], env: NodeJS.ProcessEnv): string | undefined {
  const folders = (env.PATH ?? "").split(delimiter).filter(Boolean);
  return names.flatMap((name) => folders.map((folder) => resolve(folder, name))).find(isExecutable);
}

/** Replaces a byte that is not UTF-8, in text read with `lossy`. */
export const UNREADABLE = "\ufffd";

/**
 * UTF-8, or UTF-16 with its byte order mark. `-` is standard input. Line ends become `\n`.
 * No other encoding is guessed: the file is refused, unless the caller sets `lossy` and checks the parts it uses.
 */
export function readTextFile(file: string, { lossy = false } = {}): string {
  try {
    const bytes = readFileSync(file === "-" ? 0 : file);
    const text = new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: !lossy }).decode(bytes);
    if (text.includes("\0")) throw new TypeError();
    return text.replace(/\r\n?/g, "\n");
  } catch (error) {
    if (error instanceof TypeError) throw new UserError(`${file} is not UTF-8 text. Save it as UTF-8 text or CSV.`);
    throw unreadable(file, error);
  }
}

export function unreadable(file: string, error: unknown): UserError {
  return new UserError(
    `Cannot read ${file}: ${codeOf(error) === "ENOENT" ? "there is no such file" : messageOf(error)}`,
  );
}

export function linesOf(text: string): { line: number; text: string }[] {
  return text.split(/\r\n|\r|\n/).map((line, at) => ({ line: at + 1, text: line }));
}
