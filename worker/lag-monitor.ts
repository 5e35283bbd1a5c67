// Samples consumer lag in a loop. Each sample feeds back-pressure and the gauges, and tells whether the work is done.
import type { Project } from "../project/open.ts";
import { anythingToFetch } from "../project/site-status.ts";
import type { BackPressure } from "../runtime/flow/back-pressure.ts";
import { barrier, type Lag, type LagSample, measureLag } from "../runtime/flow/lag.ts";
import type { Runtime } from "../runtime/stage.ts";
import type { TopicName } from "../schemas/topics.ts";
import type { StageDefinition } from "../topology/define.ts";
import { REQUIRED_STAGES, STAGES } from "../topology/graph.ts";
import { FEEDBACK_TOPIC } from "../topology/index.ts";
import type { SiteCompletionMonitor } from "./site-completion.ts";

const BUSY_INTERVAL_MS = 100;
const IDLE_INTERVAL_MS = 400;
/** A worker that neither schedules nor waits for an end samples only for its gauges. */
const GAUGE_INTERVAL_MS = 1000;

export interface LagPlan {
  /** What this process runs. */
  stages: StageDefinition[];
  /** Ends once these have caught up, wherever they run; with the frontier among them, once nothing is left to fetch. */
  until?: StageDefinition[];
  onLag?(state: { lags: Lag[]; held: TopicName[] }): Promise<void>;
}

/** True when the work is done, false when the signal aborts first. */
export async function monitorLag(
  project: Project,
  runtime: Runtime & { backPressure: BackPressure; completion: SiteCompletionMonitor },
  { stages, until, onLag }: LagPlan,
  signal: AbortSignal,
): Promise<boolean> {
  const { settings, metrics, outages, backPressure } = runtime;
  const named = [...REQUIRED_STAGES, ...stages, ...(until ?? [])];
  const watched = [...new Map(named.map((stage) => [stage.name, stage])).values()];
  const awaited = watched.filter(({ background }) => !background);

  const rank = ({ name }: StageDefinition): number => STAGES.findIndex((stage) => stage.name === name);
  const runsFrontier = stages.some(({ schedules }) => schedules);
  const hasFlowedThrough =
    until && !until.some(({ schedules }) => schedules) ? barrier(until.toSorted((a, b) => rank(a) - rank(b))) : null;

  async function takeSample(): Promise<LagSample & { done: boolean }> {
    const seen = backPressure.mark();
    const sample = await measureLag(watched, runtime);
    const { lags } = sample;
    backPressure.update(seen, lagsOf(awaited, lags), settings.current.maxLag);
    for (const { records, ...labels } of lags) metrics.lag.set(labels, records);
    await onLag?.({ lags, held: backPressure.held });
    const done = hasFlowedThrough
      ? hasFlowedThrough(sample)
      : until !== undefined && isCaughtUp(lagsOf(until, lags)) && (await isDone(project, runtime, until));
    return { ...sample, done };
  }

  for (let before = -1; !signal.aborted; ) {
    const { lags, appended, done } = await outages.retry(takeSample, signal);
    if (done) return true;
    const isIdle = !until && appended === before && isCaughtUp(lags);
    const waitMs = !until && !runsFrontier ? GAUGE_INTERVAL_MS : isIdle ? IDLE_INTERVAL_MS : BUSY_INTERVAL_MS;
    if (!backPressure.isHalfSpent) await backPressure.halfSpent.wait(signal, waitMs);
    before = appended;
  }
  return false;
}

/** Whatever is in flight leaves lag, or work in the frontier, or moves an end between the two samples. */
async function isDone(
  project: Project,
  runtime: Runtime & { completion: SiteCompletionMonitor },
  stages: StageDefinition[],
): Promise<boolean> {
  const first = await measureLag(stages, runtime);
  if (!isCaughtUp(first.lags)) return false;
  if (await anythingToFetch(project)) return false;
  const second = await measureLag(stages, runtime);
  if (!isCaughtUp(second.lags) || second.appended !== first.appended) return false;
  const partitions = (await project.topics.bounds([FEEDBACK_TOPIC])).map(({ partition }) => partition);
  const announced = await runtime.completion.announce(partitions);
  // The notifier has yet to pass these on, and any that the monitor has written since the sample.
  return (
    !stages.some(({ inputs }) => inputs.includes("site-endings")) ||
    (announced === 0 && isCaughtUp((await measureLag(stages, runtime)).lags))
  );
}

export function lagsOf(stages: StageDefinition[], lags: Lag[]): Lag[] {
  return lags.filter(({ processor }) => stages.some(({ name }) => name === processor));
}

function isCaughtUp(lags: Lag[]): boolean {
  return lags.every(({ records }) => records === 0);
}
