import { setTimeout as sleep } from "node:timers/promises";
import { type PausedTopic, pausedTopics, releasedSoFar, unattended } from "../../operations/status.ts";
import type { Project } from "../../project/open.ts";
import { type Lag, lagOf, measureLag } from "../../runtime/flow/lag.ts";
import { REQUIRED_STAGES } from "../../worker/lag-monitor.ts";
import { inProject } from "../context.ts";
import type { Flags } from "../input/settings.ts";
import { figure, table } from "../output/format.ts";
import { makeReport, reportLines } from "../output/report.ts";

/** Two gaps at the default rate. */
const WATCH_MS = 1000;

export function status(flags: Flags): Promise<void> {
  return inProject(flags, { access: "read" }, async (context) => {
    const { topics, settings } = context.project;
    const { lags } = await measureLag(REQUIRED_STAGES, { topics, settings: settings.state });
    const workers = await topics.members(REQUIRED_STAGES);
    const processors = REQUIRED_STAGES.map(({ name }, at) => ({
      name,
      workers: workers[at] ?? 0,
      lag: lagOf(name, lags),
    }));
    const held = await holdsNow(context.project, lags);
    const report = await makeReport(context);
    if (context.json) return console.log(JSON.stringify({ processors, held, ...report }, null, 2));

    const absent = await unattended(context.project, lags, workers);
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
async function holdsNow({ topics, settings }: Project, lags: Lag[]): Promise<PausedTopic[]> {
  const { maxLag } = settings.state.current;
  const certain = pausedTopics(lags, maxLag, () => false);
  if (pausedTopics(lags, maxLag, () => true).length === certain.length) return certain;
  const before = await releasedSoFar(topics);
  await sleep(WATCH_MS);
  const after = await releasedSoFar(topics);
  return pausedTopics(lags, maxLag, (topic) => before.get(topic) === after.get(topic));
}
