import { join } from "node:path";
import { tryLock } from "../../connectors/sqlite.ts";
import { UserError } from "../../schemas/errors.ts";
import { waitFor } from "./wait.ts";

/** Long enough for another command's first download. */
const WAIT_MS = 15 * 60_000;

/** Lets one command at a time start or stop a folder's servers. */
export async function withLock<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const lock = await waitFor(() => tryLock(join(folder, "stack.lock")), WAIT_MS);
  if (!lock) throw new UserError(`Another command is still starting or stopping the servers in ${folder}`);
  return work().finally(() => lock.close());
}
