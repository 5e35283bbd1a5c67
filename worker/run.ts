// A worker: one process that runs some of the stages. Beside them it follows the project's settings, measures lag, and
// announces the sites that end. An erasure restarts the stages, because their views hold what has been erased.
import { join } from "node:path";
import { Metrics, serveMetrics } from "../connectors/metrics.ts";
import { notify } from "../processors/notifier/processor.ts";
import { dataPaths } from "../project/data-folder.ts";
import type { Project } from "../project/open.ts";
import { crawlTotals } from "../project/site-status.ts";
import { Condition, delay, runAll, withScope } from "../runtime/async.ts";
import { CrashCounter, PoisonPillGuard } from "../runtime/consumer/poison-pill.ts";
import { runProcessor } from "../runtime/consumer/runner.ts";
import type { SourceRuntime } from "../runtime/consumer/source.ts";
import { runSource } from "../runtime/consumer/source.ts";
import { BackPressure } from "../runtime/flow/back-pressure.ts";
import { OutageRetrier, unlessInterrupted } from "../runtime/outage-retry.ts";
import { UserError } from "../schemas/errors.ts";
import type { StageDefinition } from "../topology/define.ts";
import { requestPaths, STAGES } from "../topology/graph.ts";
import { STAGE } from "../topology/index.ts";
import type { LagPlan } from "./lag-monitor.ts";
import { monitorLag } from "./lag-monitor.ts";
import type { WorkerServices } from "./services.ts";
import { openServices } from "./services.ts";
import { SiteCompletionMonitor } from "./site-completion.ts";

const ABSENCE_POLL_MS = 1000;

export interface RunPlan extends LagPlan {
  /** It also runs each of these, from the moment that no other worker does. */
  ifAbsent?: StageDefinition[];
  /** A `UserError` in a background stage, such as a missing model, ends only that stage. */
  optionalBackground?: boolean;
}

/** Runs stages until the plan is done or the signal aborts, and says which. */
export async function runWorker(
  project: Project,
  requested: RunPlan,
  stopping: AbortSignal,
): Promise<"done" | "stopped"> {
  const { topics, settings, views, logger } = project;
  const enabled = (stages: StageDefinition[]): StageDefinition[] =>
    withEnabled(project, stages, requested.stages.length > 0);
  const plan = { ...requested, stages: enabled(requested.stages), until: requested.until && enabled(requested.until) };
  const metrics = new Metrics();
  const outages = new OutageRetrier(logger, metrics);
  const { data, metricsHost, metricsPort } = settings.state.current;
  const blobs = await project.blobs();
  for (const { name } of plan.stages) metrics.joined.set({ processor: name }, 0);
  const server = metricsPort === null ? null : await serveMetrics(metrics, metricsHost, metricsPort);
  if (server) logger.info({ url: server.url }, `Metrics are at ${server.url}`);
  const crashCounter = new CrashCounter(join(dataPaths(data).crashes, settings.state.founded?.id ?? ""));
  // A process that is killed while it stops was killed by its operator, and not by a record.
  stopping.addEventListener("abort", () => crashCounter.close(), { once: true });
  const runtime: SourceRuntime = {
    crashes: new PoisonPillGuard(crashCounter),
    topics,
    settings: settings.state,
    settingsChanged: new Condition(),
    metrics,
    logger,
    outages,
    views,
    backPressure: new BackPressure(requestPaths(), metrics),
    scheduled: new Set(),
  };

  let done = false;
  async function runUntilErasure(scope: AbortController): Promise<void> {
    const { signal } = scope;
    const { revision } = topics.erasures;
    const onSettings = (): void =>
      topics.erasures.revision === revision ? runtime.settingsChanged.notifyAll() : scope.abort();
    const schedules = plan.stages.some((stage) => stage.schedules);
    // Every scheduler starts a new epoch when this one joins, so older leases would only be fetched twice.
    const services = openServices(project, blobs, runtime, { minEpoch: schedules ? Date.now() : 0, stopping: signal });
    const completion = new SiteCompletionMonitor(project, runtime, signal);

    async function run(stage: StageDefinition): Promise<void> {
      try {
        const created = await outages.retry(
          async () => stage.implementation.create(await services.dependenciesOf(stage)),
          signal,
        );
        await ("process" in created
          ? runProcessor(stage, created, runtime, signal)
          : runSource(stage, created, runtime, signal));
      } catch (error) {
        if (!(plan.optionalBackground && stage.background && error instanceof UserError)) throw error;
        logger.warn({ processor: stage.name }, `The crawl goes on without the ${stage.name}: ${error.message}`);
      }
    }

    async function runOnceAbsent(stage: StageDefinition): Promise<void> {
      const workers = (): Promise<number[]> => topics.members([stage]);
      while ((await outages.retry(workers, signal))[0]) if (!(await delay(ABSENCE_POLL_MS, signal))) return;
      await run(stage);
    }

    async function monitor(): Promise<void> {
      done = await monitorLag(project, { ...runtime, completion }, plan, signal);
      if (done && plan.until?.some((stage) => stage.schedules)) await notifyOfEnd(project, services);
      scope.abort();
    }

    const loops = [
      ...plan.stages.map(run),
      ...(plan.ifAbsent ?? []).map(runOnceAbsent),
      settings.follow({ topic: "settings", partition: 0 }, outages, signal, onSettings),
      monitor(),
      ...(schedules ? [completion.watch(runtime.scheduled)] : []),
    ];
    await runAll(scope, loops.map(unlessInterrupted)).finally(services.close);
  }
  try {
    for (let revision = -1; !done && !stopping.aborted && revision !== topics.erasures.revision; ) {
      if (revision >= 0) await views.retire();
      revision = topics.erasures.revision;
      await withScope([stopping], runUntilErasure);
    }
  } finally {
    server?.close();
    crashCounter.close();
  }
  return done ? "done" : "stopped";
}

/** Adds the stages that this process's settings enable, and drops those that they do not. */
export function withEnabled({ settings }: Project, stages: StageDefinition[], runsAny = true): StageDefinition[] {
  const enabled = STAGES.filter(({ enabledBy }) => runsAny && enabledBy && settings.state.current[enabledBy]);
  return [...stages.filter(({ enabledBy }) => !enabledBy), ...enabled];
}

async function notifyOfEnd(project: Project, services: WorkerServices): Promise<void> {
  if (!project.settings.state.current.webhook) return;
  const { pages, posts, images } = await crawlTotals(project);
  const text = `the crawl is over (pages: ${pages}, posts: ${posts}, images: ${images})`;
  const notice = { event: "crawl-finished", text, pages, posts, images };
  await notify(await services.dependenciesOf(STAGE.notifier), notice);
}
