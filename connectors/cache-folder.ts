import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Where downloads that all projects share are kept: models and servers. */
export function cacheFolder(env: NodeJS.ProcessEnv): string {
  return resolve(env.GLEANER_CACHE || join(env.XDG_CACHE_HOME || join(homedir(), ".cache"), "gleaner"));
}
