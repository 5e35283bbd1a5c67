import type { ThreadPost, ThreadRow } from "../../rows/posts.ts";
import { inChunks } from "./output.ts";

/** What is Markdown syntax anywhere in a line (except `_` within a word), and what is only at its start. */
const INLINE = /[\\`*[\]<|~]|&(?=#?\w+;)|(?<![a-z\d])_|_(?![a-z\d])/gi;
const LINE_START = /^([ \t]*)(?:([#>+=-])|(\d+)([.)])(?=\s|$))/gm;

/** Keeps crawled text from forming a heading, link, image or HTML. */
export function escapeMarkdown(text: string): string {
  return text
    .replace(/\r\n?/g, "\n")
    .replace(INLINE, "\\$&")
    .replace(LINE_START, (_, indent, mark, digits = "", stop) => `${indent}${digits}\\${mark ?? stop}`);
}

const line = (text: string): string => escapeMarkdown(text.replace(/\s+/g, " "));
const link = (url: string): string => (/^https?:/.test(url) ? `<${url.replace(/[<>\s]/g, encodeURI)}>` : line(url));

export function markdownThreads(threads: Iterable<ThreadRow>): AsyncGenerator<string> {
  return inChunks(threads, ({ title, url, posts }) =>
    [`# ${line(title ?? "Untitled")}`, link(url), ...posts.flatMap(blocksOf), ""].join("\n\n"),
  );
}

/** Images are links, so that opening the file sends no request to a site. */
function blocksOf({ author, date, text, quotes, imageUrls }: ThreadPost): string[] {
  const blocks = [`## ${line(author ?? "Unknown author")}${date ? `, ${line(date)}` : ""}`];
  let at = 0;
  for (const { start, end } of quotes) {
    blocks.push(escapeMarkdown(text.slice(at, start).trim()));
    blocks.push(escapeMarkdown(text.slice(start, end).trim()).replace(/^/gm, "> "));
    at = end;
  }
  blocks.push(escapeMarkdown(text.slice(at).trim()), ...imageUrls.map((url) => `Image: ${link(url)}`));
  return blocks.filter(Boolean);
}
