import { setTimeout as sleep } from "node:timers/promises";
import { type Lag, lagOf, sweep } from "../../runtime/lag.ts";
import { type Hold, holdsOf, releasedSoFar, unattended } from "../../topology/holds.ts";
import type { Project } from "../../topology/project.ts";
import { REQUIRED_STAGES } from "../../topology/watch.ts";
import type { Flags } from "../given.ts";
import { inProject } from "../invocation.ts";
import { makeReport, reportLines } from "../report.ts";
import { figure, table } from "../wording.ts";

/** Two gaps at the default rate. */
const WATCH_MS = 1000;

export function status(flags: Flags): Promise<void> {
  return inProject(flags, { access: "read" }, async (invocation) => {
    const { journal, settings } = invocation.project;
    const { lags } = await sweep(REQUIRED_STAGES, { journal, settings: settings.state });
    const workers = await journal.members(REQUIRED_STAGES);
    const processors = REQUIRED_STAGES.map(({ name }, at) => ({
      name,
      workers: workers[at] ?? 0,
      lag: lagOf(name, lags),
    }));
    const held = await holdsNow(invocation.project, lags);
    const report = await makeReport(invocation);
    if (invocation.json) return console.log(JSON.stringify({ processors, held, ...report }, null, 2));

    const absent = await unattended(invocation.project, lags, workers);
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

/** It waits to see whether requests still come through only where that can matter. */
async function holdsNow({ journal, settings }: Project, lags: Lag[]): Promise<Hold[]> {
  const { maxLag } = settings.state.current;
  const certain = holdsOf(lags, maxLag, () => false);
  if (holdsOf(lags, maxLag, () => true).length === certain.length) return certain;
  const before = await releasedSoFar(journal);
  await sleep(WATCH_MS);
  const after = await releasedSoFar(journal);
  return holdsOf(lags, maxLag, (topic) => before.get(topic) === after.get(topic));
}
