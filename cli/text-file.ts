import { linesOf } from "../connectors/text-file.ts";

export { readTextFile } from "../connectors/text-file.ts";

/** The lines that are neither blank nor a `#` comment, trimmed, with their numbers. */
export function listedLines(text: string): { line: number; text: string }[] {
  return linesOf(text)
    .map(({ line, text }) => ({ line, text: text.replace(/(^|\s)#(\s.*|$)|^\s*#.*/, "").trim() }))
    .filter(({ text }) => text !== "");
}
