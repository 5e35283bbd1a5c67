import { openCatalog } from "../../dataset/catalog/catalog.ts";
import { summarise } from "../../dataset/catalog/summary.ts";
import { deadLetterRows } from "../../dataset/rows/rejections.ts";
import { finishReplay, knownSite, replayTarget, startReplay } from "../../operations/replay.ts";
import { counted } from "../../schemas/wording.ts";
import { inProject } from "../context.ts";
import type { Flags } from "../input/settings.ts";
import { sinceOf } from "../input/time.ts";
import { replayProgress } from "../output/progress.ts";
import { makeReport, printReport } from "../output/report.ts";
import { adviceOn } from "./dead-letters.ts";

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
