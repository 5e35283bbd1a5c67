import type { Fields } from "../../rows/fields.ts";
import { inChunks, type Rows } from "./output.ts";

/** A spreadsheet takes a cell that starts with one of these for a formula, some even after white space. */
const FORMULA = /^[\t\r]|^\s*[=+\-@＝＋－＠]/;
/** Where the list separator is `;`, Excel splits a line there whatever the quotes, and so starts a new cell. */
const FORMULA_AFTER_SEMICOLON = /;(?=["\s]{0,8}(?:=|[+@-][^\s;]{0,40}[(|!]))/g;
/** Excel's limit. It would spill the rest of a longer cell into the rows below. */
const CELL_CHARACTERS = 32_767;

/** RFC 4180, after a byte order mark, without which Excel does not read UTF-8. */
export async function* csvLines(rows: Rows, fields: Fields): AsyncGenerator<string> {
  const names = Object.keys(fields);
  yield `\ufeff${names.join(",")}\r\n`;
  yield* inChunks(rows, (row) => `${names.map((name) => cell(Reflect.get(row, name))).join(",")}\r\n`);
}

export function cell(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  if (Array.isArray(value) && value.length === 0) return "[]";
  let text = typeof value === "string" ? value : JSON.stringify(value);
  if (FORMULA.test(text)) text = `'${text}`;
  if (text.includes(";")) text = text.replace(FORMULA_AFTER_SEMICOLON, ";'");
  if (text.length > CELL_CHARACTERS) text = `${text.slice(0, CELL_CHARACTERS - 1).replace(/[\ud800-\udbff]$/, "")}…`;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
