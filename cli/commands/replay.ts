import { beginReplay, replayedStages, storeSettings } from "../../topology/steering.ts";
import { EXIT } from "../failure.ts";
import type { Flags } from "../given.ts";
import { inProject } from "../invocation.ts";
import { makeReport, printReport } from "../report.ts";
import { runUntilStopped } from "../running.ts";
import { finishIndexing } from "./index.ts";

export async function replay(processor: string, flags: Flags): Promise<void> {
  const until = replayedStages(processor);
  await inProject(flags, { access: "write" }, async (invocation) => {
    const { project, given } = invocation;
    const outset = { at: Date.now(), sites: [] };
    await storeSettings(project, given, processor);
    await beginReplay(project, processor);
    // Where another process holds the embedded log, that one does the work and this one watches.
    const stages = project.journal.log.reserve() ? until : [];
    if ((await runUntilStopped(invocation, { stages, until })) === "stopped") process.exitCode = EXIT.interrupted;
    else {
      printReport(invocation, await makeReport(invocation, outset));
      if (stages.length > 0) await finishIndexing(invocation);
    }
  });
}
