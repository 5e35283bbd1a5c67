import { join } from "node:path";
import Database from "better-sqlite3";
import { codeOf, UserError } from "../../schemas/errors.ts";
import { waitFor } from "./wait.ts";

/** Long enough for another command's first download. */
const WAIT_MS = 15 * 60_000;

/** Lets one command at a time start or stop a folder's servers. The system frees SQLite's lock if its holder dies. */
export async function withLock<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const database = new Database(join(folder, "stack.lock"), { timeout: 0 });
  const take = (): boolean => {
    try {
      database.exec("BEGIN IMMEDIATE");
      return true;
    } catch (error) {
      if (codeOf(error) === "SQLITE_BUSY") return false;
      throw error;
    }
  };
  try {
    if (await waitFor(take, WAIT_MS)) return await work();
    throw new UserError(`Another command is still starting or stopping the servers in ${folder}`);
  } finally {
    database.close();
  }
}
