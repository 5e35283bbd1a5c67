import { pipeline } from "node:stream/promises";
import { EXPORTS, jsonLines } from "../../dataset/export.ts";
import type { Flags } from "../given.ts";
import { inProject } from "../invocation.ts";
import { writeOutput } from "../output-file.ts";

export function exportRows(what: keyof typeof EXPORTS, flags: Flags): Promise<void> {
  return inProject(flags, { access: "read" }, async ({ project, given }) => {
    const lines = jsonLines(await EXPORTS[what](project, given));
    if (typeof flags.out === "string" && flags.out !== "-") await writeOutput(flags.out, lines);
    else await pipeline(lines, process.stdout);
  });
}
