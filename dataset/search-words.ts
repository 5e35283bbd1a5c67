import type { Database } from "better-sqlite3";
import { type Prepare, preparer } from "../connectors/sqlite.ts";
import type { Filter } from "../connectors/vectors/vectors.ts";
import type { Entry } from "../runtime/processor.ts";
import type { ViewDefinition } from "../runtime/view.ts";
import { urlId } from "../schemas/ids.ts";
import type { Collection } from "../schemas/records/vectors.ts";
import { timeOf } from "../schemas/time.ts";

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー]/gu;

/** Scripts that have no spaces are indexed a character at a time, so a word in them is found as a phrase. */
const spaced = (text: string): string => text.normalize("NFKC").replace(UNSPACED, " $& ");

/** The words and "quoted phrases" of a search. Nothing else in it has a meaning of its own. */
export function termsOf(text: string): string[] {
  const terms = text.match(/"[^"]*"|[^\s"]+/g) ?? [];
  return terms.map((term) => term.replace(/["\0]/g, " ").trim()).filter((term) => /[\p{L}\p{N}]/u.test(term));
}

/** Full-text search over the text of posts and the descriptions of images. */
export class WordIndex {
  readonly #sql: Prepare;

  constructor(database: Database) {
    this.#sql = preparer(database);
  }

  fold({ value: { site, url, title, posts, fetchedAt, generation } }: Entry<"posts">): void {
    const page = urlId(url);
    const isNewest = this.#sql(
      `INSERT INTO pages VALUES (:page, :fetchedAt, :generation) ON CONFLICT DO UPDATE
       SET fetchedAt = :fetchedAt, generation = :generation WHERE (:fetchedAt, :generation) >= (fetchedAt, generation)`,
    ).run({ page, fetchedAt, generation }).changes;
    if (!isNewest) return;
    this.#sql("DELETE FROM words WHERE rowid IN (SELECT row FROM documents WHERE page = ?)").run(page);
    this.#sql("DELETE FROM documents WHERE page = ?").run(page);
    for (const [at, { id, text, date, images }] of posts.entries()) {
      const add = (collection: Collection, subject: string, heading: string, body: string): void => {
        const insert = this.#sql("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?)");
        const row = insert.run(page, collection, subject, site, timeOf(date)).lastInsertRowid;
        this.#sql("INSERT INTO words (rowid, title, text) VALUES (?, ?, ?)").run(row, spaced(heading), spaced(body));
      };
      // The title goes with one post, or a thread's every reply would match it.
      add("posts", id, at === 0 ? (title ?? "") : "", text);
      for (const { url, alt, caption } of images) {
        if (alt || caption) add("images", urlId(url), "", `${alt ?? ""}\n${caption ?? ""}`);
      }
    }
  }

  /** The ids of posts, or of image URLs, best first. Each term is quoted, so none is read as an operator. */
  find(collection: Collection, terms: string[], join: "AND" | "OR", filter: Filter, limit: number): string[] {
    if (terms.length === 0) return [];
    const match = terms.map((term) => `"${spaced(term)}"`).join(` ${join} `);
    return this.#sql<string>(
      `SELECT subject FROM words CROSS JOIN documents ON row = words.rowid
       WHERE words MATCH :match AND collection = :collection AND (:site IS NULL OR site = :site)
         AND (:since IS NULL OR time >= :since) AND (:before IS NULL OR time < :before)
       ORDER BY bm25(words, 3, 1), subject LIMIT :limit`,
    )
      .pluck()
      .all({ match, collection, limit, site: filter.site, since: filter.since, before: filter.before });
  }
}

/** Apart from the catalog, so that only a search pays for it. */
export const WORD_INDEX: ViewDefinition<"posts", WordIndex> = {
  name: "words",
  version: 1,
  topics: ["posts"],
  tables: `
    CREATE TABLE pages (id TEXT PRIMARY KEY, fetchedAt INTEGER NOT NULL, generation INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE documents (
      row INTEGER PRIMARY KEY, page TEXT NOT NULL, collection TEXT NOT NULL, subject TEXT NOT NULL, site TEXT NOT NULL,
      time INTEGER
    );
    CREATE INDEX documents_of_page ON documents (page);
    CREATE VIRTUAL TABLE words USING fts5(
      title, text, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
    );`,
  open: (database) => new WordIndex(database),
};
