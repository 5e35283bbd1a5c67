import { readFileSync } from "node:fs";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { codeOf, messageOf, UserError } from "../schemas/errors.ts";

/** UTF-8, or UTF-16 with its byte order mark. `-` is standard input. Any other encoding is refused, not guessed. */
export function readTextFile(file: string): string {
  try {
    const bytes = readFileSync(file === "-" ? 0 : file);
    const text = new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
    if (text.includes("\0")) throw new TypeError();
    return text;
  } catch (error) {
    if (error instanceof TypeError) throw new UserError(`${file} is not UTF-8 text. Save it as UTF-8.`);
    throw new UserError(
      `Cannot read ${file}: ${codeOf(error) === "ENOENT" ? "there is no such file" : messageOf(error)}`,
    );
  }
}

/** The lines that are neither blank nor a `#` comment, trimmed, with their numbers. */
export function listedLines(text: string): { line: number; text: string }[] {
  return text
    .split(/\r\n|\r|\n/)
    .map((line, at) => ({ line: at + 1, text: line.replace(/(^|\s)#(\s.*|$)|^\s*#.*/, "").trim() }))
    .filter(({ text }) => text !== "");
}
