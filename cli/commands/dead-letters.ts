import { openCatalog } from "../../dataset/catalog/catalog.ts";
import { rejectionRows } from "../../dataset/rows/rejections.ts";
import type { Project } from "../../project/open.ts";
import { TOPOLOGY } from "../../topology/index.ts";
import { inProject } from "../context.ts";
import type { Flags } from "../input/settings.ts";
import { choiceOf } from "../input/time.ts";
import { table } from "../output/format.ts";
import { printable } from "../output/terminal.ts";

interface Letter {
  processor: string;
  site: string;
  /** Or the record's place in the log, if it could not be decoded. */
  url: string;
  error: string;
}

export function deadLetters(flags: Flags): Promise<void> {
  return inProject(flags, { access: "read" }, async ({ project, json }) => {
    const letters = await standingLetters(project, (await choiceOf(project, flags)).site);
    if (json) return console.log(JSON.stringify(letters, null, 2));
    if (letters.length === 0) return console.log("There are no dead letters.");
    const rows = letters.map(({ processor, url, error }) => [processor, url, error].map(printable));
    console.log([...table([["processor", "record", "error"], ...rows], 3), "", ...adviceOn(letters)].join("\n"));
  });
}

export async function standingLetters(project: Project, site: string | null): Promise<Letter[]> {
  const letters = [];
  for (const row of rejectionRows(await openCatalog(project), project.settings.state)) {
    if (row.reason !== "dead-letter" || (site !== null && row.site !== site)) continue;
    const [, processor = "", error = ""] = /^(.*?): (.*)$/s.exec(row.detail) ?? [];
    letters.push({ processor, site: row.site, url: row.url, error });
  }
  return letters;
}

export function adviceOn(letters: Letter[]): string[] {
  const stages = TOPOLOGY.stages.filter(({ name }) => letters.some(({ processor }) => processor === name));
  const advice = stages.map(({ leases, replayable }) => {
    if (replayable) return "Once the cause is mended, try them again with: gleaner replay dead-letters";
    return leases
      ? 'What failed while fetching needs another request, which "gleaner crawl" or the same seed makes.'
      : "A seed that could not be read must be produced again.";
  });
  return [...new Set(advice)];
}
