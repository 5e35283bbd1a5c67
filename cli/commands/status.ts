import { summarise } from "../../dataset/catalog/summary.ts";
import { pausedTopicsNow, stageStatuses, unattended } from "../../operations/status.ts";
import { figure } from "../../schemas/wording.ts";
import { inProject } from "../context.ts";
import type { Flags } from "../input/settings.ts";
import { table } from "../output/format.ts";
import { makeReport, reportLines } from "../output/report.ts";

export function status(flags: Flags): Promise<void> {
  return inProject(flags, { access: "read" }, async ({ project, json }) => {
    const { processors, lags } = await stageStatuses(project);
    const held = await pausedTopicsNow(project, lags);
    const report = makeReport(project, { summary: await summarise(project) });
    if (json) return console.log(JSON.stringify({ processors, held, ...report }, null, 2));

    const absent = await unattended(project, processors);
    const rows = processors.map(({ name, workers, lag }) => [name, figure(workers), figure(lag)]);
    const lines = [
      ...table([["processor", "workers", "lag"], ...rows], 1),
      ...held.map(({ topic, by }) => `Back-pressure holds ${topic} until ${by} catches up.`),
      ...(absent.length > 0
        ? [`Work is waiting and no worker runs it. Start one with: gleaner run ${absent.join(" ")}`]
        : []),
      "",
      ...reportLines(report),
    ];
    console.log(lines.join("\n"));
  });
}
