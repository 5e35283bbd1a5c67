import { UNSPACED } from "../../../extraction/text/keywords.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { authorsOf } from "../../catalog/lookups.ts";

export interface NameMatch {
  start: number;
  end: number;
  name: string;
}

/** A word, or one character of a script that has no spaces. */
const TOKEN = new RegExp(`${UNSPACED.source}|(?:(?!${UNSPACED.source})[\\p{L}\\p{N}\\p{M}_])+`, "gu");
/** Names that cannot be ordinary words: with a digit or punctuation inside, in camel case, or of two words. */
const DISTINCTIVE = /\p{L}[\d_.-]+\p{L}|\p{L}[_\d]|\p{Ll}\p{Lu}|\p{L} \p{L}/u;
const LONGEST_NAME_TOKENS = 8;

const tokensOf = (text: string): RegExpExecArray[] => [...text.matchAll(TOKEN)];
const folded = (token: string): string => token.normalize("NFKC").toLowerCase();
const wordsOf = (name: string): string[] => tokensOf(name).map(([token]) => folded(token));

/** A capitalised word that is in mid-sentence, or is followed by a comma or colon as when addressing someone. */
function isProperNoun(text: string, { 0: word, index }: RegExpExecArray): boolean {
  const startsSentence = /(^|[.!?\n])[\s"“(]*$/.test(text.slice(Math.max(0, index - 8), index));
  return /^\p{Lu}\p{Ll}/u.test(word) && (!startsSentence || /[,:]/.test(text.charAt(index + word.length)));
}

/** Names, keyed by their normalised words joined with spaces. A prefix of a longer name maps to "". */
type Names = Map<string, string>;

function indexed(names: string[]): Names {
  const index: Names = new Map();
  for (const name of names) {
    const words = wordsOf(name);
    if (words.join("").length < 2 || !/\p{L}/u.test(name) || words.length > LONGEST_NAME_TOKENS) continue;
    for (let count = 1; count < words.length; count++) {
      const start = words.slice(0, count).join(" ");
      index.set(start, index.get(start) ?? "");
    }
    index.set(words.join(" "), name);
  }
  return index;
}

/**
 * Finds authors' names in a text: any author of the same thread, and any author of the site unless the match may be an
 * ordinary word. Rows come sorted by site and thread, so only the current site's and thread's names are cached.
 */
export class AuthorNames {
  readonly #catalog: Catalog;
  #site = { id: "", names: indexed([]) };
  #thread = { id: "", names: indexed([]) };

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
  }

  find(text: string, site: string, threadId: string): NameMatch[] {
    if (this.#site.id !== site) this.#site = { id: site, names: indexed(authorsOf(this.#catalog, site)) };
    if (this.#thread.id !== threadId)
      this.#thread = { id: threadId, names: indexed(authorsOf(this.#catalog, site, threadId)) };
    const isAscii = Buffer.byteLength(text) === text.length;
    const words = isAscii ? (text.toLowerCase().match(/\w+/g) ?? []) : tokensOf(text).map(([token]) => folded(token));
    const found: NameMatch[] = [];
    let tokens: RegExpExecArray[] | undefined;
    for (let first = 0; first < words.length; first++) {
      for (let last = first, phrase = words[first] ?? ""; last < words.length; phrase += ` ${words[++last]}`) {
        const ofThread = this.#thread.names.get(phrase);
        const name = ofThread || (this.#site.names.get(phrase) ?? ofThread);
        if (name === undefined) break;
        if (!name) continue;
        // Few texts name anyone, so the offsets of words are computed only when needed.
        tokens ??= tokensOf(text);
        const [from, to] = [tokens[first], tokens[last]] as [RegExpExecArray, RegExpExecArray];
        const isCertain = ofThread || DISTINCTIVE.test(name) || isProperNoun(text, from);
        if (isCertain) found.push({ start: from.index, end: to.index + to[0].length, name });
      }
    }
    return found;
  }
}
