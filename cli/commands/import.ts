import { statSync } from "node:fs";
import { summarise } from "../../dataset/catalog/summary.ts";
import { checkWarcs, importWarcs, mineImported } from "../../operations/import/import.ts";
import { storeSettings } from "../../project/settings.ts";
import { UserError } from "../../schemas/errors.ts";
import { counted, figure } from "../../schemas/wording.ts";
import { inProject } from "../context.ts";
import type { Flags } from "../input/settings.ts";
import { makeReport, printReport } from "../output/report.ts";

export async function importFiles(files: string[], flags: Flags): Promise<void> {
  await checkWarcs(files, (file) => file !== "-" && !statSync(file, { throwIfNoEntry: false })?.isFIFO());
  await inProject(flags, { access: "create" }, async (context) => {
    const { project, overrides, terminal } = context;
    const startedAt = Date.now();
    await storeSettings(project, overrides);
    const imported = await importWarcs(project, files, (pages) => {
      if (terminal.isLive) terminal.showProgress(`${counted(pages, "page")} read`);
    });
    const skipped = Object.entries(imported.skipped).map(([cause, count]) => `${cause} ${figure(count)}`);
    const passed = skipped.length > 0 ? ` Passed over: ${skipped.join(", ")}.` : "";
    terminal.logger.info(`Imported ${counted(imported.pages, "page")}.${passed}`);

    await mineImported(context);
    const report = { ...makeReport(project, { summary: await summarise(project), startedAt }), imported };
    printReport(context, report);
    if (imported.faults.length > 0)
      throw new UserError(`${imported.faults.join(" ")} The pages before that are imported.`);
  });
}
