import { decodeHTML } from "entities/decode";
import { Hint } from "../html/hints.ts";
import { oneLine, proseOf } from "../html/text.ts";
import type { Node } from "../html/tree.ts";
import { stringIn } from "../json-ld.ts";
import type { ParsedPage } from "../page.ts";
import { best } from "./columns.ts";

export interface Title {
  text: string | null;
  /** The heading that shows it. */
  node: Node | undefined;
}

const SEPARATOR = /\s+(?:[|–—·•»-]|::)\s+/;
const HEADINGS_TRIED = 40;

export const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

function overlap(a: string[], b: string[]): number {
  const known = new Set(b);
  return (2 * a.filter((word) => known.has(word)).length) / (a.length + b.length || 1);
}

/** Drops the site's name and section, which `<title>` puts before or after the page's own. */
function ownPart(title: string, siteName: string): string {
  const parts = title.split(SEPARATOR).filter((part) => part !== siteName);
  return best(parts.map((part, at) => ({ part, score: part.length * (at === 0 ? 2 : 1) })))?.part ?? title;
}

const isLabel = (node: Node): boolean =>
  (node.hints & (Hint.hidden | Hint.control)) !== 0 || /label|prefix|badge/i.test(node.classes.source);

/** The heading that best matches the title in the page's metadata, or else that title. */
export function titleOf(page: ParsedPage): Title {
  const { tree } = page;
  const siteName = page.meta.get("og:site_name") ?? "";
  const declared = [
    page.firstMeta(["og:title", "twitter:title"]),
    page.items.map((item) => stringIn(item.headline)).find(Boolean),
    tree.tagged("title")[0]?.text,
  ].flatMap((title) => (title?.trim() ? [oneLine(decodeHTML(title.slice(0, 500)))] : []));
  const known = declared
    .flatMap((title) => [title, ownPart(title, siteName), title.split(SEPARATOR)[0] ?? ""])
    .map(wordsOf);
  const spelled = new Set(known.map((words) => words.join(" ")));
  const headings = ["h1", "h2", "h3"].flatMap((tag) =>
    tree
      .tagged(tag)
      .filter(({ chars }) => chars > 0 && chars < 300)
      .slice(0, HEADINGS_TRIED),
  );
  const winner = best(
    headings.map((node) => {
      const whole = oneLine(proseOf(node, (part) => part.chars < node.chars && isLabel(part)).text);
      // A heading may also hold a date or a count, beside the run that is the declared title.
      const run = node.find(
        ({ tag, text, chars }) => !tag && chars * 2 > whole.length && spelled.has(wordsOf(text).join(" ")),
      );
      const text = run ? oneLine(run.text) : whole;
      const words = wordsOf(text);
      const agreement = Math.max(0, ...known.map((title) => overlap(words, title)));
      const isSiteName = text === siteName || node.closest(({ hints }) => (hints & Hint.icon) !== 0, 1) !== undefined;
      const favoursH1 = node.tag === "h1" && (words.length > 1 || agreement > 0.8 || declared.length === 0);
      const bonus = favoursH1 ? 0.55 + Math.min(words.length, 5) / 50 : 0;
      return { node, text, score: agreement + bonus - (isSiteName ? 1 : 0) };
    }),
  );
  if (winner && winner.score > (declared.length > 0 ? 0.64 : 0.5)) return winner;
  return { text: declared[0] ? ownPart(declared[0], siteName) : null, node: undefined };
}
