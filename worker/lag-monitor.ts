import type { Project } from "../project/open.ts";
import { anythingToFetch } from "../project/site-status.ts";
import type { BackPressure } from "../runtime/flow/back-pressure.ts";
import { barrier, downstream, type Lag, type LagSample, measureLag } from "../runtime/flow/lag.ts";
import type { Runtime } from "../runtime/stage.ts";
import type { TopicName } from "../schemas/topics.ts";
import type { StageDefinition } from "../topology/define.ts";
import { TOPOLOGY } from "../topology/index.ts";
import type { Herald } from "./site-completion.ts";

const BUSY_SWEEP_MS = 100;
const IDLE_SWEEP_MS = 400;
/** A worker that neither schedules nor waits for an end sweeps only for its gauges. */
const GAUGE_SWEEP_MS = 1000;

/** The stages that a crawl waits for. */
export const REQUIRED_STAGES = TOPOLOGY.stages.filter(({ background }) => !background);

export interface RunPlan {
  /** What this process runs. */
  stages: StageDefinition[];
  /** It also runs each of these, from the moment that no worker does. */
  standIn?: StageDefinition[];
  /** Ends once these have caught up, wherever they run; with the frontier among them, once nothing is left to fetch. */
  until?: StageDefinition[];
  onLag?(state: { lags: Lag[]; held: TopicName[] }): Promise<void>;
}

/** For each topic of requests, the topics along which its results flow. */
export function requestPaths(): Map<TopicName, Set<TopicName>> {
  const requests = REQUIRED_STAGES.filter(({ leases }) => leases).flatMap(({ inputs }) => inputs);
  return new Map(requests.map((topic) => [topic, downstream(REQUIRED_STAGES, [topic], TOPOLOGY.feedback)]));
}

/** Feeds back-pressure and the lag gauges. True when the work is done, false when the signal aborts first. */
export async function watchLag(
  project: Project,
  runtime: Runtime & { backPressure: BackPressure; herald: Herald },
  { stages, until, onLag }: RunPlan,
  signal: AbortSignal,
): Promise<boolean> {
  const { settings, metrics, outages, backPressure } = runtime;
  const named = [...REQUIRED_STAGES, ...stages, ...(until ?? [])];
  const watched = [...new Map(named.map((stage) => [stage.name, stage])).values()];
  const awaited = watched.filter(({ background }) => !background);

  const rank = ({ name }: StageDefinition): number => TOPOLOGY.stages.findIndex((stage) => stage.name === name);
  const feeds = stages.some(({ schedules }) => schedules);
  const hasFlowedThrough =
    until && !until.some(({ schedules }) => schedules) ? barrier(until.toSorted((a, b) => rank(a) - rank(b))) : null;

  async function look(): Promise<LagSample & { done: boolean }> {
    const seen = backPressure.mark();
    const swept = await measureLag(watched, runtime);
    const { lags } = swept;
    backPressure.update(seen, lagsOf(awaited, lags), settings.current.maxLag);
    for (const { records, ...labels } of lags) metrics.lag.set(labels, records);
    await onLag?.({ lags, held: backPressure.held });
    const done = hasFlowedThrough
      ? hasFlowedThrough(swept)
      : until !== undefined && isLevel(lagsOf(until, lags)) && (await isDone(project, runtime, until));
    return { ...swept, done };
  }

  for (let before = -1; !signal.aborted; ) {
    const { lags, appended, done } = await outages.retry(look, signal);
    if (done) return true;
    const isIdle = !until && appended === before && isLevel(lags);
    const restMs = !until && !feeds ? GAUGE_SWEEP_MS : isIdle ? IDLE_SWEEP_MS : BUSY_SWEEP_MS;
    if (!backPressure.isHalfSpent) await backPressure.halfSpent.wait(signal, restMs);
    before = appended;
  }
  return false;
}

/** Whatever is in flight leaves lag, or work in the frontier, or moves an end between the two sweeps. */
async function isDone(
  project: Project,
  runtime: Runtime & { herald: Herald },
  stages: StageDefinition[],
): Promise<boolean> {
  const first = await measureLag(stages, runtime);
  if (!isLevel(first.lags)) return false;
  if (await anythingToFetch(project)) return false;
  const second = await measureLag(stages, runtime);
  if (!isLevel(second.lags) || second.appended !== first.appended) return false;
  const partitions = (await project.topics.bounds([TOPOLOGY.feedback])).map(({ partition }) => partition);
  const announced = await runtime.herald.announce(partitions);
  // The notifier has yet to pass these on, and any that the herald wrote of its own accord since the sweep.
  return (
    !stages.some(({ inputs }) => inputs.includes("site-endings")) ||
    (announced === 0 && isLevel((await measureLag(stages, runtime)).lags))
  );
}

export function lagsOf(stages: StageDefinition[], lags: Lag[]): Lag[] {
  return lags.filter(({ processor }) => stages.some(({ name }) => name === processor));
}

function isLevel(lags: Lag[]): boolean {
  return lags.every(({ records }) => records === 0);
}
