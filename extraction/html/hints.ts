import { HINT_PATTERNS, MODIFIER_NAME } from "../tables/hints.ts";

type HintName = keyof typeof HINT_PATTERNS;

/** One bit for each hint. */
export const Hint = Object.fromEntries(Object.keys(HINT_PATTERNS).map((name, bit) => [name, 1 << bit])) as Record<
  HintName,
  number
>;

/** The names in a class, id, role or itemprop, and their `Hint` bits. */
export interface Names {
  names: string[];
  hints: number;
}

const PATTERNS = Object.values(HINT_PATTERNS);
const LONGEST_NAME = 80;
const LONGEST_CACHED = 400;
const MAX_CACHED = 50_000;

/** Sites repeat their names on every page, and testing the patterns costs more than parsing. */
const cache = new Map<string, Names>();

export function namesIn(value: string): Names {
  const known = cache.get(value);
  if (known) return known;
  // A substring keeps its whole page in memory, so cache a copy.
  const copy = Buffer.from(value).toString();
  const names = [...new Set(copy.match(/\S+/g))];
  const hints = names[0] === copy ? hintsOf(copy) : names.reduce((bits, name) => bits | namesIn(name).hints, 0);
  const found = { names, hints };
  if (cache.size >= MAX_CACHED) cache.clear();
  if (copy.length <= LONGEST_CACHED) cache.set(copy, found);
  return found;
}

function hintsOf(name: string): number {
  if (name.length > LONGEST_NAME) return 0;
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1-$2")
    .replace(/[_\d-]+/g, "-")
    .replace(/^-|-$/g, "")
    .toLowerCase();
  if (MODIFIER_NAME.test(words)) return 0;
  return PATTERNS.reduce((bits, pattern, bit) => (pattern.test(words) ? bits | (1 << bit) : bits), 0);
}
