import { lagOf, sweep, total } from "../../runtime/lag.ts";
import { REQUIRED_STAGES, requestPaths } from "../../topology/watch.ts";
import type { Flags } from "../given.ts";
import { inProject } from "../invocation.ts";
import { makeReport, reportLines } from "../report.ts";
import { figure, table } from "../wording.ts";

export function status(flags: Flags): Promise<void> {
  return inProject(flags, { access: "read" }, async (invocation) => {
    const { journal, settings } = invocation.project;
    const { lags } = await sweep(REQUIRED_STAGES, { journal, settings: settings.state });
    const workers = await journal.log.members(REQUIRED_STAGES.map(({ name }) => journal.name(name)));
    const processors = REQUIRED_STAGES.map(({ name }, at) => ({
      name,
      workers: workers[at] ?? 0,
      lag: lagOf(name, lags),
    }));
    const held = [...requestPaths()].flatMap(([topic, path]) => {
      const along = lags.filter((lag) => path.has(lag.topic)).sort((a, b) => b.records - a.records);
      const isHeld = total(along, ({ records }) => records) >= settings.state.current.maxLag;
      return isHeld ? { topic, by: along[0]?.processor } : [];
    });
    const report = await makeReport(invocation);
    if (invocation.json) return console.log(JSON.stringify({ processors, held, ...report }, null, 2));

    const absent = processors.filter(({ workers, lag }) => workers === 0 && lag > 0).map(({ name }) => name);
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
