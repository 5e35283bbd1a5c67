import { personKey } from "../../schemas/erasures.ts";
import type { Catalog } from "../catalog.ts";
import { authorsOf } from "../lookups.ts";

export interface NameFound {
  start: number;
  end: number;
  name: string;
}

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
/** A word, or one character of a script that has no spaces. */
const TOKEN = new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}_])+`, "gu");
/** No ordinary word looks like this: it has a digit or a mark within it, a capital after a small letter, or two words. */
const DISTINCTIVE = /\p{L}[\d_.-]+\p{L}|\p{L}[_\d]|\p{Ll}\p{Lu}|\p{L} \p{L}/u;
const LONGEST_NAME_TOKENS = 8;

const tokensOf = (text: string): RegExpExecArray[] => [...text.matchAll(TOKEN)];
const wordsOf = (name: string): string[] => tokensOf(personKey(name)).map(([token]) => token);

/** Names by their words, with a space between. The start of a longer name has the empty name. */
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
 * Finds the authors that a text names: anyone who wrote in the same thread, and anyone on the site whose name cannot be
 * an ordinary word. Rows come by site and thread, so only the latest of each is kept.
 */
export class AuthorNames {
  readonly #catalog: Catalog;
  #site = { id: "", names: indexed([]) };
  #thread = { id: "", names: indexed([]) };

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
  }

  find(text: string, site: string, threadId: string): NameFound[] {
    if (this.#site.id !== site) {
      this.#site = {
        id: site,
        names: indexed(authorsOf(this.#catalog, site).filter((name) => DISTINCTIVE.test(name))),
      };
    }
    if (this.#thread.id !== threadId)
      this.#thread = { id: threadId, names: indexed(authorsOf(this.#catalog, site, threadId)) };
    const tokens = tokensOf(text);
    const folded = tokens.map(([token]) => (/^\w+$/.test(token) ? token : token.normalize("NFKC")).toLowerCase());
    const found: NameFound[] = [];
    for (const [first, { index: start }] of tokens.entries()) {
      for (let last = first, words = folded[first] ?? ""; last < tokens.length; words += ` ${folded[++last]}`) {
        const [ofThread, ofSite] = [this.#thread.names.get(words), this.#site.names.get(words)];
        if (ofThread === undefined && ofSite === undefined) break;
        const [name, token] = [ofThread || ofSite, tokens[last] as RegExpExecArray];
        if (name) found.push({ start, end: token.index + token[0].length, name });
      }
    }
    return found;
  }
}
