import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Database } from "better-sqlite3";
import { load } from "sqlite-vec";
import { UserError } from "../../schemas/errors.ts";
import type { Collection } from "../../schemas/records/vectors.ts";
import { openDatabase, type Prepare, preparer, scrub } from "../sqlite.ts";
import { otherModel, type Point, type Space, VECTOR_FORMAT, type VectorIndex } from "./vectors.ts";

/** sqlite-vec's own limit. */
const MAX_NEAREST = 4096;
/** Its metadata columns take no NULL. This is earlier than any date. */
const UNDATED = Number.MIN_SAFE_INTEGER;

interface File {
  database: Database;
  sql: Prepare;
}

/** An exact search by sqlite-vec, with a file for each collection so that one can be deleted alone. */
export function embeddedVectors(folder: string): VectorIndex {
  const files = new Map<Collection, File>();
  const pathOf = (collection: Collection): string => join(folder, `${collection}.db`);

  function open(collection: Collection): File {
    const file = files.get(collection) ?? connect(pathOf(collection));
    files.set(collection, file);
    return file;
  }

  /** Undefined until the collection is made. */
  function modelOf(collection: Collection): string | undefined {
    if (!existsSync(pathOf(collection))) return undefined;
    const { database, sql } = open(collection);
    const format = database.pragma("user_version", { simple: true });
    if (format === 0) return undefined;
    if (format !== VECTOR_FORMAT) {
      throw new UserError(`${pathOf(collection)} is from another release. Delete it and run \`gleaner index\`.`);
    }
    return sql<string>("SELECT name FROM model").pluck().get();
  }

  function isCreated({ collection, model }: Space): boolean {
    const found = modelOf(collection);
    if (found && found !== model) throw otherModel(`${collection}.db`, folder, found, model);
    return found !== undefined;
  }

  return {
    location: folder,
    count: async (space) =>
      isCreated(space) ? Number(open(space.collection).sql("SELECT count(*) FROM points").pluck().get()) : 0,

    async replace(space, subjects, points) {
      const [first] = points;
      if (!first && !isCreated(space)) return;
      const file = open(space.collection);
      const write = (): void => {
        if (!isCreated(space) && first) create(file, space.model, first.vector.length);
        for (const subject of subjects) remove(file, subject);
        for (const point of points) insert(file, point);
      };
      file.database.transaction(write).immediate();
    },

    async nearest(space, vector, { site, since, before }, limit) {
      if (!isCreated(space)) return [];
      const isDated = since !== undefined || before !== undefined;
      const rows = open(space.collection)
        .sql<{ payload: string; distance: number }>(
          `WITH near AS MATERIALIZED (
             SELECT rowid, distance FROM vectors WHERE vector MATCH :vector AND k = :limit
             ${site === undefined ? "" : "AND site = :site"} ${isDated ? "AND time >= :since AND time < :before" : ""})
           SELECT payload, distance FROM near JOIN points ON points.id = near.rowid ORDER BY distance`,
        )
        .all({
          ...{ vector, site, limit: Math.min(limit, MAX_NEAREST) },
          ...{ since: BigInt(since ?? UNDATED + 1), before: BigInt(before ?? Number.MAX_SAFE_INTEGER) },
        });
      return rows.map(({ payload, distance }) => ({ payload: JSON.parse(payload), similarity: 1 - distance }));
    },

    scrub(collection) {
      if (modelOf(collection)) scrub(open(collection).database);
    },

    close() {
      for (const { database } of files.values()) database.close();
    },
  };
}

function connect(path: string): File {
  const database = openDatabase(path);
  load(database);
  return { database, sql: preparer(database) };
}

function create({ database, sql }: File, model: string, dimensions: number): void {
  database.exec(`
    CREATE TABLE model (name TEXT NOT NULL);
    CREATE TABLE points (id INTEGER PRIMARY KEY, subject TEXT NOT NULL, payload TEXT NOT NULL);
    CREATE INDEX points_by_subject ON points (subject);
    CREATE VIRTUAL TABLE vectors USING vec0(vector float[${dimensions}] distance_metric=cosine, site text, time integer);
    PRAGMA user_version = ${VECTOR_FORMAT};`);
  sql("INSERT INTO model VALUES (?)").run(model);
}

function remove({ sql }: File, subject: string): void {
  const ids = sql<number>("DELETE FROM points WHERE subject = ? RETURNING id").pluck().all(subject);
  for (const id of ids) sql("DELETE FROM vectors WHERE rowid = ?").run(BigInt(id));
}

/** Whole numbers go as BigInt, since a JavaScript number is bound as a float, which sqlite-vec refuses. */
function insert({ sql }: File, { vector, payload }: Point): void {
  const row = sql("INSERT INTO points (subject, payload) VALUES (?, ?)").run(payload.subject, JSON.stringify(payload));
  const time = BigInt(payload.date ? Date.parse(payload.date) : UNDATED);
  const statement = sql("INSERT INTO vectors (rowid, vector, site, time) VALUES (?, ?, ?, ?)");
  statement.run(BigInt(row.lastInsertRowid), vector, payload.site, time);
}
