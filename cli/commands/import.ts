import { statSync } from "node:fs";
import { storeSettings } from "../../operations/control.ts";
import { checkWarcs, importWarcs } from "../../operations/import/import.ts";
import { replayedStages } from "../../operations/replay.ts";
import { UserError } from "../../schemas/errors.ts";
import { inProject, runToEnd } from "../context.ts";
import type { Flags } from "../input/settings.ts";
import { counted, figure } from "../output/format.ts";
import { makeReport, printReport } from "../output/report.ts";

/** Only the miner and what follows it run, so no request can leave. */
export async function importFiles(files: string[], flags: Flags): Promise<void> {
  await checkWarcs(files, (file) => file !== "-" && !statSync(file, { throwIfNoEntry: false })?.isFIFO());
  await inProject(flags, { access: "create" }, async (context) => {
    const { project, overrides, terminal } = context;
    const outset = { at: Date.now(), sites: [] };
    await storeSettings(project, overrides);
    const imported = await importWarcs(project, files, (pages) => {
      if (terminal.isLive) terminal.showProgress(`${counted(pages, "page")} read`);
    });
    const skipped = Object.entries(imported.skipped).map(([cause, count]) => `${cause} ${figure(count)}`);
    const passed = skipped.length > 0 ? ` Passed over: ${skipped.join(", ")}.` : "";
    terminal.logger.info(`Imported ${counted(imported.pages, "page")}.${passed}`);

    const until = replayedStages("miner");
    // Where another process holds the embedded log, that one does the work and this one watches.
    const stages = project.topics.log.reserve() ? until : [];
    if (!(await runToEnd(context, { stages, until }))) return;
    const report = { ...(await makeReport(context, outset)), imported };
    printReport(context, report);
    if (imported.faults.length > 0)
      throw new UserError(`${imported.faults.join(" ")} The pages before that are imported.`);
  });
}
