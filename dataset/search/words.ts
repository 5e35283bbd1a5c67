// Keyword search: a view of `posts` in an FTS5 index, and the excerpt that shows a match.
import type { Database } from "better-sqlite3";
import { type Prepare, preparer } from "../../connectors/sqlite.ts";
import type { Filter } from "../../connectors/vectors/vectors.ts";
import { UNSPACED } from "../../extraction/text/keywords.ts";
import type { Entry } from "../../runtime/processor.ts";
import { supersedes } from "../../runtime/state/newest.ts";
import type { ViewDefinition } from "../../runtime/state/view.ts";
import { idOf, urlId } from "../../schemas/ids.ts";
import type { PagePosts } from "../../schemas/records/posts.ts";
import { timeOf } from "../../schemas/records/posts.ts";
import type { Collection } from "../../schemas/records/vectors.ts";

const UNSPACED_LETTERS = new RegExp(UNSPACED, "gu");

/** Scripts that have no spaces are indexed a character at a time, so a word in them is found as a phrase. */
const spaced = (text: string): string => text.normalize("NFKC").replace(UNSPACED_LETTERS, " $& ");

/** The words and "quoted phrases" of a search. Nothing else in it has a meaning of its own. */
export function termsOf(text: string): string[] {
  const terms = text.match(/"[^"]*"|[^\s"]+/g) ?? [];
  return terms.map((term) => term.replace(/["\0]/g, " ").trim()).filter((term) => /[\p{L}\p{N}]/u.test(term));
}

type Document = [collection: Collection, subject: string, time: number | null, title: string, text: string];

function documentsOf({ title, posts }: PagePosts): Document[] {
  return posts.flatMap(({ id, text, date, images }, at): Document[] => [
    // The title goes with one post, or a thread's every reply would match it.
    ["posts", id, timeOf(date), at === 0 ? (title ?? "") : "", text],
    ...images
      .filter(({ alt, caption }) => alt || caption)
      .map(
        ({ url, alt, caption }): Document => ["images", urlId(url), timeOf(date), "", `${alt ?? ""}\n${caption ?? ""}`],
      ),
  ]);
}

/** Full-text search over the text of posts and the descriptions of images. */
export class WordIndex {
  readonly #sql: Prepare;

  constructor(database: Database) {
    this.#sql = preparer(database);
  }

  /**
   * FTS5 writes out the words that it has gathered at any statement that may change several rows, and at any deletion.
   * So a new page runs none of those, and a page whose words are the same as before is left as it is.
   */
  fold({ value }: Entry<"posts">): void {
    const { site, url, fetchedAt, generation } = value;
    const [page, documents] = [urlId(url), documentsOf(value)];
    const version = { page, fetchedAt, generation, digest: idOf(documents.join("\0")) };
    const earlier = this.#sql<{ digest: string; isNewer: number }>(
      `SELECT digest, NOT ${supersedes("posts")} AS isNewer FROM pages WHERE id = :page`,
    ).get(version);
    if (earlier?.isNewer) return;
    this.#sql("REPLACE INTO pages VALUES (:page, :fetchedAt, :generation, :digest)").run(version);
    if (earlier?.digest === version.digest) return;
    if (earlier) {
      this.#sql("DELETE FROM words WHERE rowid IN (SELECT row FROM documents WHERE page = ?)").run(page);
      this.#sql("DELETE FROM documents WHERE page = ?").run(page);
    }
    const addDocument = this.#sql("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?)");
    const addWords = this.#sql("INSERT INTO words (rowid, title, text) VALUES (?, ?, ?)");
    for (const [collection, subject, time, title, text] of documents) {
      addWords.run(addDocument.run(page, collection, subject, site, time).lastInsertRowid, spaced(title), spaced(text));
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
  version: 2,
  bulk: true,
  topics: ["posts"],
  tables: `
    CREATE TABLE pages (
      id TEXT PRIMARY KEY, fetchedAt INTEGER NOT NULL, generation INTEGER NOT NULL, digest TEXT NOT NULL
    ) WITHOUT ROWID;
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

const EXCERPT = { before: 60, length: 240 };

/** The part of the text around the longest term that it has, or its start. */
export function excerpt(text: string, terms: string[]): string {
  const line = text.replace(/\s+/g, " ");
  const places = terms
    .sort((a, b) => b.length - a.length)
    .map((term) => line.toLowerCase().indexOf(term.toLowerCase()));
  const place = places.find((at) => at >= 0) ?? 0;
  const start = place > EXCERPT.before ? Math.min(place, line.indexOf(" ", place - EXCERPT.before) + 1 || place) : 0;
  const end = start + EXCERPT.length;
  return `${start > 0 ? "…" : ""}${line.slice(start, end)}${end < line.length ? "…" : ""}`;
}
