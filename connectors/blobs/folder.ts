import { randomUUID } from "node:crypto";
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { codeOf } from "../../schemas/errors.ts";
import type { Blobs } from "./blobs.ts";
import { checkKey } from "./blobs.ts";

/** Blobs as files under a folder, which is made on the first write. */
export function folderBlobs(folder: string): Blobs {
  const location = resolve(folder);
  const pathOf = (key: string): string => join(location, checkKey(key));
  return {
    location,
    // In step, as the log beside it is written: five trips to Node's thread pool cost more than the write itself.
    async put(key, bytes) {
      const path = pathOf(key);
      // No key starts with a dot, so what a crash leaves here is never taken for a blob.
      const partial = join(dirname(path), `.${randomUUID()}.partial`);
      mkdirSync(dirname(path), { recursive: true });
      try {
        writeFileSync(partial, bytes);
        renameSync(partial, path);
      } catch (error) {
        rmSync(partial, { force: true });
        throw error;
      }
    },
    async get(key) {
      try {
        return await readFile(pathOf(key));
      } catch (error) {
        if (codeOf(error) === "ENOENT") return null;
        throw error;
      }
    },
    async delete(key) {
      await rm(pathOf(key), { force: true });
    },
    close() {},
  };
}
