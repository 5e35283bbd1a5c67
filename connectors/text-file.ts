import { readFileSync } from "node:fs";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { codeOf, messageOf, UserError } from "../schemas/errors.ts";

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
