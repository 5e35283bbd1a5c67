import { openCatalog } from "../../dataset/catalog/catalog.ts";
import { summarise } from "../../dataset/catalog/summary.ts";
import type { DeadLetterRow } from "../../dataset/rows/rejections.ts";
import { deadLetterRows } from "../../dataset/rows/rejections.ts";
import { finishReplay, knownSite, replayTarget, startReplay } from "../../operations/replay.ts";
import { counted } from "../../schemas/wording.ts";
import { STAGES, sendsRequests } from "../../topology/graph.ts";
import { inProject } from "../context.ts";
import type { Flags } from "../input/settings.ts";
import { sinceOf } from "../input/time.ts";
import { table } from "../output/format.ts";
import { replayProgress } from "../output/progress.ts";
import { makeReport, printReport } from "../output/report.ts";
import { printable } from "../output/terminal.ts";

export async function replay(what: string, flags: Flags): Promise<void> {
  const target = replayTarget(what);
  await inProject(flags, { access: "write" }, async (context) => {
    const { project, terminal } = context;
    const startedAt = Date.now();
    const since = typeof flags.since === "string" ? sinceOf(flags.since.trim(), startedAt) : null;
    const site = typeof flags.site === "string" ? await knownSite(project, flags.site) : null;
    const started = await startReplay(context, target, { site, since });
    await finishReplay(context, started, {
      onLag: await replayProgress(project, terminal, started),
      onDone: async () => printReport(context, makeReport(project, { summary: await summarise(project), startedAt })),
    });
    if (target !== "dead-letters") return;
    const left = deadLetterRows(await openCatalog(project), site);
    terminal.logger.info([`${counted(left.length, "dead letter")} left.`, ...adviceOn(left)].join(" "));
  });
}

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
