import { statSync } from "node:fs";
import { checkWarcs, importWarcs } from "../../dataset/import/import.ts";
import { UserError } from "../../schemas/errors.ts";
import { replayedStages } from "../../topology/replaying.ts";
import { storeSettings } from "../../topology/steering.ts";
import type { Flags } from "../given.ts";
import { inProject } from "../invocation.ts";
import { makeReport, printReport } from "../report.ts";
import { runToEnd } from "../running.ts";
import { counted, figure } from "../wording.ts";

/** Only the miner and what follows it run, so no request can leave. */
export async function importFiles(files: string[], flags: Flags): Promise<void> {
  await checkWarcs(files, (file) => file !== "-" && !statSync(file, { throwIfNoEntry: false })?.isFIFO());
  await inProject(flags, { access: "create" }, async (invocation) => {
    const { project, given, terminal } = invocation;
    const outset = { at: Date.now(), sites: [] };
    await storeSettings(project, given);
    const imported = await importWarcs(project, files, (pages) => {
      if (terminal.isLive) terminal.showProgress(`${counted(pages, "page")} read`);
    });
    const skipped = Object.entries(imported.skipped).map(([cause, count]) => `${cause} ${figure(count)}`);
    const passed = skipped.length > 0 ? ` Passed over: ${skipped.join(", ")}.` : "";
    terminal.logger.info(`Imported ${counted(imported.pages, "page")}.${passed}`);

    const until = replayedStages("miner");
    // Where another process holds the embedded log, that one does the work and this one watches.
    const stages = project.journal.log.reserve() ? until : [];
    if (!(await runToEnd(invocation, { stages, until }))) return;
    const report = { ...(await makeReport(invocation, outset)), imported };
    printReport(invocation, report);
    if (imported.faults.length > 0)
      throw new UserError(`${imported.faults.join(" ")} The pages before that are imported.`);
  });
}
