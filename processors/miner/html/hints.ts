import { HINT_PATTERNS, UNTELLING_NAME } from "../tables/hints.ts";

type HintName = keyof typeof HINT_PATTERNS;

/** One bit for each hint. */
export const Hint = Object.fromEntries(Object.keys(HINT_PATTERNS).map((name, bit) => [name, 1 << bit])) as Record<
  HintName,
  number
>;

const PATTERNS = Object.values(HINT_PATTERNS);
const LONGEST_NAME = 80;
const REMEMBERED_NAMES = 50_000;

/** Sites repeat their names on every page, and testing the patterns costs more than parsing. */
const remembered = new Map<string, number>();

/** The hints of one class, id, role or itemprop. */
export function hintsOf(name: string): number {
  if (name.length > LONGEST_NAME) return 0;
  const known = remembered.get(name);
  if (known !== undefined) return known;
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1-$2")
    .replace(/[_\d-]+/g, "-")
    .replace(/^-|-$/g, "")
    .toLowerCase();
  const hints = UNTELLING_NAME.test(words)
    ? 0
    : PATTERNS.reduce((bits, pattern, bit) => (pattern.test(words) ? bits | (1 << bit) : bits), 0);
  if (remembered.size >= REMEMBERED_NAMES) remembered.clear();
  // A substring keeps its whole page alive, so the key is a copy.
  remembered.set(structuredClone(name), hints);
  return hints;
}
