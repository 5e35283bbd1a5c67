import { HINT_PATTERNS, UNTELLING_NAME } from "../tables/hints.ts";

type HintName = keyof typeof HINT_PATTERNS;

/** One bit for each hint. */
export const Hint = Object.fromEntries(Object.keys(HINT_PATTERNS).map((name, bit) => [name, 1 << bit])) as Record<
  HintName,
  number
>;

/** The names in a class, id, role or itemprop, and what they hint at. */
export interface Names {
  names: string[];
  hints: number;
}

const PATTERNS = Object.values(HINT_PATTERNS);
const LONGEST_NAME = 80;
const LONGEST_REMEMBERED = 400;
const MOST_REMEMBERED = 50_000;

/** Sites repeat their names on every page, and testing the patterns costs more than parsing. */
const remembered = new Map<string, Names>();

export function namesIn(value: string): Names {
  const known = remembered.get(value);
  if (known) return known;
  // A substring keeps its whole page alive, so what is remembered is a copy.
  const copy = Buffer.from(value).toString();
  const names = [...new Set(copy.match(/\S+/g))];
  const hints = names[0] === copy ? hintsOf(copy) : names.reduce((bits, name) => bits | namesIn(name).hints, 0);
  const found = { names, hints };
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  if (copy.length <= LONGEST_REMEMBERED) remembered.set(copy, found);
  return found;
}

function hintsOf(name: string): number {
  if (name.length > LONGEST_NAME) return 0;
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1-$2")
    .replace(/[_\d-]+/g, "-")
    .replace(/^-|-$/g, "")
    .toLowerCase();
  if (UNTELLING_NAME.test(words)) return 0;
  return PATTERNS.reduce((bits, pattern, bit) => (pattern.test(words) ? bits | (1 << bit) : bits), 0);
}
