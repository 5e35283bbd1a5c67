/** Scripts written without spaces, where a word may begin or end at any letter. */
export const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー]/u;
const WORD_CHARACTER = String.raw`[\p{L}\p{N}\p{M}]`;
const SPACED_LETTER = `(?!${UNSPACED.source})${WORD_CHARACTER}`;
const BETWEEN_WORDS = String.raw`[^\p{L}\p{N}\p{M}]+`;

/** Latin, Greek and Cyrillic accents and Hebrew and Arabic vowel points. Other marks, as in й, change the letter. */
const ACCENTS = /(?<!и)\u0306|[\u0300-\u0305]|[\u0307-\u036f]|[\u0591-\u05bd]|[\u064b-\u065f]|\u00ad/g;
const PLAIN_LETTERS: Record<string, string> = { ß: "ss", ς: "σ", ø: "o", ł: "l", đ: "d", ı: "i", æ: "ae", œ: "oe" };
const SPECIAL_LETTERS = new RegExp(`[${Object.keys(PLAIN_LETTERS).join("")}]`, "g");

function fold(text: string): string {
  if (/^[\t-~]*$/.test(text)) return text.toLowerCase();
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(ACCENTS, "")
    .replace(SPECIAL_LETTERS, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .normalize("NFC");
}

interface Keyword {
  keyword: string;
  /** A plain search for this rules most texts out before the pattern runs. */
  firstWord: string;
  pattern: RegExp;
}

function compile(keyword: string): Keyword {
  const folded = fold(keyword).trim();
  const stem = folded.replace(/\*$/, "");
  const words = stem.split(/[\s\p{Pd}'’]+/u).filter(Boolean);
  const edge = (letter = ""): boolean => !UNSPACED.test(letter);
  const before = edge([...stem][0]) ? `(?<!${SPACED_LETTER})` : "";
  const after = stem === folded && edge([...stem].at(-1)) ? `(?!${SPACED_LETTER})` : "";
  const phrase = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join(BETWEEN_WORDS);
  return { keyword, firstWord: words[0] ?? "", pattern: new RegExp(before + phrase + after, "u") };
}

/** Caches the last compiled list, which is passed with every page and seldom changes. */
let latest = { key: "", compiled: [] as Keyword[] };

/** Finds which of the keywords a text holds: whole words, phrases or `prefix*`, whatever their case and accents. */
export function keywordMatcher(keywords: string[]): (text: string) => string[] {
  if (keywords.length === 0) return () => [];
  const key = keywords.join("\n");
  if (latest.key !== key) latest = { key, compiled: [...new Set(keywords)].map(compile) };
  const { compiled } = latest;
  return (text) => {
    const folded = fold(text);
    return compiled
      .filter(({ firstWord, pattern }) => folded.includes(firstWord) && pattern.test(folded))
      .map(({ keyword }) => keyword);
  };
}
