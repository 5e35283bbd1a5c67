// Dedup's view of its own verdicts: in SQLite by sha256, and in memory by perceptual hash.
import { setImmediate } from "node:timers/promises";
import type { Database } from "better-sqlite3";
import { supersedes } from "../../runtime/state/newest.ts";
import type { ViewDefinition, ViewState } from "../../runtime/state/view.ts";
import type { Verdict } from "../../schemas/records/images.ts";
import { HammingIndex } from "./hamming.ts";

/** Bounds the work for a template that thousands of images share. A copy that is missed costs only a detection. */
const MAX_LOOKALIKES = 1000;

export interface HashIndex extends ViewState<"verdicts"> {
  /** What this generation, or a later one, decided about these bytes. */
  verdictOn(sha256: string, generation: number): Verdict | undefined;
  /** Brings into memory the hashes that have been folded since the last call. */
  load(): Promise<void>;
  /** The loaded originals of this generation whose hash is near. */
  lookalikes(phash: string, generation: number): Verdict[];
}

function open(database: Database): HashIndex {
  const select = "SELECT sha256, url, phash, duplicateOf, sketch, generation FROM verdicts WHERE generation >= ?";
  const byBytes = database.prepare<[number, string], Verdict>(`${select} AND sha256 = ?`);
  const byId = database.prepare<[number, number], Verdict>(`${select} AND id = ?`);
  const originalsAfter = database
    .prepare<[number], [number, string]>(
      "SELECT id, phash FROM verdicts WHERE id > ? AND sketch IS NOT NULL ORDER BY id LIMIT 10000",
    )
    .raw();
  const store = database.prepare<Verdict>(
    `INSERT OR REPLACE INTO verdicts (sha256, url, phash, duplicateOf, sketch, generation)
     SELECT :sha256, :url, :phash, :duplicateOf, :sketch, :generation
     WHERE NOT EXISTS (SELECT 1 FROM verdicts WHERE sha256 = :sha256 AND NOT ${supersedes("verdicts")})`,
  );
  const hashes = new HammingIndex();
  let loaded = 0;

  return {
    fold: ({ value }) => store.run(value),
    verdictOn: (sha256, generation) => byBytes.get(generation, sha256),
    async load() {
      for (let rows = originalsAfter.all(loaded); rows.length > 0; rows = originalsAfter.all(loaded)) {
        for (const [id, hash] of rows) {
          hashes.add(hash, id);
          loaded = id;
        }
        // Millions of hashes take many seconds, in which heartbeats must still be sent.
        await setImmediate();
      }
    },
    lookalikes(phash, generation) {
      // A replaced verdict gets a new id, so its old entry in memory finds no row.
      const found: Verdict[] = [];
      for (const { id } of hashes.near(phash)) {
        const verdict = byId.get(generation, id);
        if (verdict && found.push(verdict) === MAX_LOOKALIKES) break;
      }
      return found;
    },
  };
}

export const HASH_INDEX: ViewDefinition<"verdicts", HashIndex> = {
  name: "hash-index",
  version: 1,
  topics: ["verdicts"],
  tables: `
    CREATE TABLE verdicts (
      id INTEGER PRIMARY KEY AUTOINCREMENT,
      sha256 TEXT NOT NULL UNIQUE,
      url TEXT NOT NULL,
      phash TEXT NOT NULL,
      duplicateOf TEXT,
      sketch BLOB,
      generation INTEGER NOT NULL
    );`,
  open,
};
