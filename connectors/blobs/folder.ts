import { readFile, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { codeOf } from "../../schemas/errors.ts";
import { writeAtomically } from "../files.ts";
import { type Blobs, checkKey } from "./blobs.ts";

export function folderBlobs(folder: string): Blobs {
  const location = resolve(folder);
  const pathOf = (key: string): string => join(location, checkKey(key));
  return {
    location,
    put: async (key, bytes) => writeAtomically(pathOf(key), bytes),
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
