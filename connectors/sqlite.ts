import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import Sqlite, { type Database, type Statement } from "better-sqlite3";
import { UserError } from "../schemas/errors.ts";

export const IN_MEMORY = ":memory:";

/** A database that several processes may share. A killed process loses nothing; a power cut loses the last commits. */
export function openDatabase(file: string, pageBytes = 4096): Database {
  if (file !== IN_MEMORY) mkdirSync(dirname(file), { recursive: true });
  const database = new Sqlite(file, { timeout: 60_000 });
  database.pragma(`page_size = ${pageBytes}`);
  useWriteAheadLog(database);
  database.pragma("synchronous = NORMAL");
  return database;
}

/** When two processes switch a new file at once, SQLite tells one that it is busy without waiting for the timeout. */
function useWriteAheadLog(database: Database, triesLeft = 200): void {
  try {
    database.pragma("journal_mode = WAL");
  } catch (error) {
    if (!isBusy(error) || triesLeft === 0) throw error;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    useWriteAheadLog(database, triesLeft - 1);
  }
}

function isBusy(error: unknown): boolean {
  return error instanceof Sqlite.SqliteError && error.code.startsWith("SQLITE_BUSY");
}

/** Takes a lock that the system releases when the process ends, however it ends. Null when another process has it. */
export function tryLock(file: string, waitMs = 250): { close(): void } | null {
  const database = new Sqlite(file, { timeout: waitMs });
  try {
    database.exec("BEGIN EXCLUSIVE");
    return database;
  } catch (error) {
    database.close();
    if (isBusy(error)) return null;
    throw error;
  }
}

/** Briefly takes the lock if it is free, which is why `tryLock` waits a little. */
export function isLocked(file: string): boolean {
  const lock = tryLock(file, 0);
  lock?.close();
  return lock === null;
}

/** Deleted rows linger in free pages and in the write-ahead log. This rewrites the file and empties that log. */
export function scrub(database: Database): void {
  database.exec("VACUUM");
  const [{ busy }] = database.pragma("wal_checkpoint(TRUNCATE)") as [{ busy: number }];
  if (busy) throw new UserError(`Another process keeps reading ${database.name}. Run the command again once it ends.`);
}

export type Prepare = <Row = unknown>(sql: string) => Statement<unknown[], Row>;

/** Prepares each statement once, on first use, so that a query can be written in the function that runs it. */
export function preparer(database: Database, { pluck = false } = {}): Prepare {
  const statements = new Map<string, Statement>();
  return <Row>(sql: string) => {
    let statement = statements.get(sql);
    if (!statement) {
      statement = database.prepare(sql);
      if (pluck) statement.pluck();
      statements.set(sql, statement);
    }
    return statement as Statement<unknown[], Row>;
  };
}
