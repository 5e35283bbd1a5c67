import { openCatalog } from "../../dataset/catalog/catalog.ts";
import type { DeadLetterRow } from "../../dataset/rows/rejections.ts";
import { deadLetterRows } from "../../dataset/rows/rejections.ts";
import { knownSite } from "../../operations/replay.ts";
import { STAGES, sendsRequests } from "../../topology/graph.ts";
import { inProject } from "../context.ts";
import type { Flags } from "../input/settings.ts";
import { table } from "../output/format.ts";
import { printable } from "../output/terminal.ts";

export function deadLetters(flags: Flags): Promise<void> {
  return inProject(flags, { access: "read" }, async ({ project, json }) => {
    const site = typeof flags.site === "string" ? await knownSite(project, flags.site) : null;
    const letters = deadLetterRows(await openCatalog(project), site);
    if (json) return console.log(JSON.stringify(letters, null, 2));
    if (letters.length === 0) return console.log("There are no dead letters.");
    const rows = letters.map(({ processor, url, error }) => [processor, url, error].map(printable));
    console.log([...table([["processor", "record", "error"], ...rows], 3), "", ...adviceOn(letters)].join("\n"));
  });
}

export function adviceOn(letters: DeadLetterRow[]): string[] {
  const stages = STAGES.filter(({ name }) => letters.some(({ processor }) => processor === name));
  const advice = stages.map((stage) => {
    if (stage.replayable) return "Once the cause is mended, try them again with: gleaner replay dead-letters";
    return sendsRequests(stage)
      ? 'What failed while fetching needs another request, which "gleaner crawl" or the same seed makes.'
      : "A seed that could not be read must be produced again.";
  });
  return [...new Set(advice)];
}
