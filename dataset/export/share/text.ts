import type { Quote } from "../../../schemas/records/posts.ts";
import type { NameMatch } from "./names.ts";
import * as patterns from "./patterns.ts";

export interface Replacers {
  person(name: string): string;
  url(url: string): string;
}

interface Edit {
  start: number;
  end: number;
  text: string;
}

export interface QuotedText {
  text: string;
  quotes: Quote[];
}

/** Replaces names, e-mail addresses, URLs and phone numbers, and shifts the offsets of the quotations to match. */
export function scrub({ text, quotes }: QuotedText, known: NameMatch[], replacers: Replacers): QuotedText {
  const names = [...known, ...namesIn(text, quotes, known)];
  const found = [
    ...matches(text, patterns.EMAILS, /[@＠]|at[\])}]| dot /i, () => "[email]"),
    ...matches(text, patterns.URLS, /\/|www\./i, replacers.url),
    ...matches(text, [patterns.DIGIT_RUN], /\d\d/, (run, at) => (isPhone(run, text, at) ? "[phone]" : run)),
    ...names.map(({ start, end, name }) => ({ start, end, text: replacers.person(name) })),
  ];
  if (found.length === 0) return { text, quotes };
  const edits = merged(found);
  let [scrubbed, from] = ["", 0];
  for (const edit of edits) {
    scrubbed += text.slice(from, edit.start) + edit.text;
    from = edit.end;
  }
  const moved = (offset: number): number =>
    edits
      .filter(({ start }) => start < offset)
      .reduce((at, { start, end, text }) => at + text.length - (Math.min(end, offset) - start), offset);
  return {
    text: scrubbed + text.slice(from),
    quotes: quotes.map(({ start, end }) => ({ start: moved(start), end: moved(end) })),
  };
}

/** `hint` is a cheap pre-check, which lets most texts skip the patterns. */
function matches(text: string, all: RegExp[], hint: RegExp, replace: (match: string, at: number) => string): Edit[] {
  if (!hint.test(text)) return [];
  return all.flatMap((pattern) =>
    [...text.matchAll(pattern)].flatMap(({ 0: match, index: start }) => {
      const replacement = replace(match, start);
      return replacement === match ? [] : { start, end: start + match.length, text: replacement };
    }),
  );
}

function isPhone(run: string, text: string, at: number): boolean {
  if (patterns.DATE_SHAPE.test(run)) return false;
  const before = text.slice(Math.max(0, at - 40), at);
  return patterns.PHONE_SHAPES.some((shape) => shape.test(run)) || patterns.PHONE_CUE.test(before);
}

/** Names in @mentions and in the attributions of quotations. */
function namesIn(text: string, quotes: Quote[], known: NameMatch[]): NameMatch[] {
  const named = (match: RegExpExecArray | null, shift = 0): NameMatch[] => {
    const [start, end] = match?.indices?.[1] ?? [0, 0];
    return match?.[1] ? [{ start: start + shift, end: end + shift, name: match[1] }] : [];
  };
  const everywhere = [
    ...(/[@＠]/.test(text) ? [patterns.MENTION] : []),
    ...(/[:=]| (?:by|from|von|de) /.test(text) ? patterns.ATTRIBUTIONS : []),
  ];
  return [
    ...everywhere.flatMap((pattern) => [...text.matchAll(pattern)].flatMap((match) => named(match))),
    ...quotes.flatMap(({ start, end }) =>
      patterns.QUOTE_OPENINGS.flatMap((pattern) => named(pattern.exec(text.slice(start, end)), start)),
    ),
    // A known author's name wins, so that the hash is made from the author's own spelling.
  ].filter(({ start, end }) => !known.some((name) => name.start === start && name.end === end));
}

/** Sorts edits. Of overlapping ones, the earliest (or else the longest) is extended to cover them all. */
function merged(edits: Edit[]): Edit[] {
  const disjoint: Edit[] = [];
  for (const edit of edits.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = disjoint.at(-1);
    if (last && edit.start < last.end) last.end = Math.max(last.end, edit.end);
    else disjoint.push(edit);
  }
  return disjoint;
}
