import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { writeAtomically } from "../connectors/files.ts";
import { codeOf, messageOf, UserError } from "../schemas/errors.ts";
import { SETTING_LIST, type Settings } from "../schemas/settings/index.ts";

const FORMAT = 1;

const stored = z.object({
  format: z.int(),
  projectId: z.string(),
  log: z.string(),
  settings: z.record(z.string(), z.unknown()),
});

/** What a data folder remembers: whose it is, and the settings that belong to this machine. */
export interface FolderRecord {
  projectId: string;
  /** Where the project's log is, for messages. */
  log: string;
  settings: Partial<Settings>;
}

type Part = "record" | "log" | "blobs" | "views" | "vectors" | "crashes" | "stack";

/** Where things are in a data folder. */
export function dataPaths(data: string): Record<Part, string> {
  return {
    record: join(data, "project.json"),
    log: join(data, "log.db"),
    blobs: join(data, "blobs"),
    views: join(data, "views"),
    vectors: join(data, "vectors"),
    crashes: join(data, "crashes"),
    stack: join(data, "stack"),
  };
}

export function readFolder(data: string): FolderRecord | null {
  const file = dataPaths(data).record;
  try {
    const { format, projectId, log, settings } = stored.parse(JSON.parse(readFileSync(file, "utf8")));
    if (format > FORMAT) throw new UserError(`${file} was written by a newer gleaner. Upgrade gleaner.`);
    const known = SETTING_LIST.filter(([name, { kept }]) => kept === "folder" && name in settings);
    const parsed = known.map(([name, { parser }]) => [name, parser.parse(settings[name])]);
    return { projectId, log, settings: Object.fromEntries(parsed) };
  } catch (error) {
    if (codeOf(error) === "ENOENT") return null;
    if (codeOf(error) === "ENOTDIR") throw new UserError(`${data} is not a folder. Set --data to one.`);
    if (error instanceof UserError) throw error;
    const cause = error instanceof z.ZodError ? "it is not a gleaner project's" : messageOf(error);
    throw new UserError(`Cannot read ${file}: ${cause}. Fix it, or set --data to another folder.`);
  }
}

export function writeFolder(data: string, record: FolderRecord): Promise<void> {
  const json = `${JSON.stringify({ format: FORMAT, ...record }, null, 2)}\n`;
  return writeAtomically(dataPaths(data).record, json, { flush: true });
}
