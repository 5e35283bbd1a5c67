import { join } from "node:path";
import { Metrics } from "../connectors/metrics.ts";
import { serveMetrics } from "../connectors/metrics-server.ts";
import { stageNamed } from "../operations/control.ts";
import { notify } from "../processors/notifier/processor.ts";
import { dataPaths } from "../project/data-folder.ts";
import type { Project } from "../project/open.ts";
import { crawlTotals } from "../project/site-status.ts";
import { Condition, delay, runAll, withScope } from "../runtime/async.ts";
import { CrashCounter, PoisonPillGuard } from "../runtime/consumer/poison-pill.ts";
import { BackPressure } from "../runtime/flow/back-pressure.ts";
import { OutageRetrier, unlessInterrupted } from "../runtime/outage-retry.ts";
import type { StageDefinition } from "../topology/define.ts";
import { type RunPlan, requestPaths, watchLag } from "./lag-monitor.ts";
import type { Workshop } from "./services.ts";
import { openWorkshop } from "./services.ts";
import { Herald } from "./site-completion.ts";

const ABSENCE_POLL_MS = 1000;

export interface DataflowOptions extends RunPlan {
  stopping: AbortSignal;
}

/** Runs processors until they are done or told to stop, and says which. */
export async function runWorker(project: Project, asked: DataflowOptions): Promise<"done" | "stopped"> {
  const options = withNotifier(project, asked);
  const { topics, settings, views, logger } = project;
  const metrics = new Metrics();
  const outages = new OutageRetrier(logger, metrics);
  const backPressure = new BackPressure(requestPaths(), metrics);
  const settingsChanged = new Condition();
  const { data, metricsHost, metricsPort } = settings.state.current;
  const blobs = await project.blobs();
  for (const { name } of options.stages) metrics.joined.set({ processor: name }, 0);
  const server = metricsPort === null ? null : await serveMetrics(metrics, metricsHost, metricsPort);
  if (server) logger.info({ url: server.url }, `Metrics are at ${server.url}`);
  const ledger = new CrashCounter(join(dataPaths(data).crashes, settings.state.founded?.id ?? ""));
  // A process that is killed while it stops was killed by its operator.
  options.stopping.addEventListener("abort", () => ledger.close(), { once: true });
  const runtime = {
    crashes: new PoisonPillGuard(ledger),
    topics,
    settings: settings.state,
    settingsChanged,
    metrics,
    logger,
    outages,
    views,
    backPressure,
    scheduled: new Set<number>(),
  };

  let done = false;
  /** An erasure ends it early, since the processors hold views of what came before. */
  async function runEpoch(scope: AbortController): Promise<void> {
    const { epoch } = topics.erasures;
    const heard = (): void => (topics.erasures.epoch === epoch ? settingsChanged.notifyAll() : scope.abort());
    const { signal } = scope;
    // Every scheduler starts a new epoch when this one joins, so older leases would only be fetched twice.
    const voidBefore = options.stages.some(({ schedules }) => schedules) ? Date.now() : 0;
    const workshop = openWorkshop(project, blobs, runtime, { voidBefore, stopping: signal });
    const herald = new Herald(project, runtime, signal);
    const watching = async (): Promise<void> => {
      done = await watchLag(project, { ...runtime, herald }, options, signal);
      if (done && options.until?.some(({ schedules }) => schedules)) await notifyOfEnd(project, workshop);
      scope.abort();
    };
    const run = (stage: StageDefinition): Promise<void> => stage.run(workshop.partsFor(stage.name), runtime, signal);
    const runOnceAbsent = async (stage: StageDefinition): Promise<void> => {
      const workers = (): Promise<number[]> => topics.members([stage]);
      while ((await outages.retry(workers, signal))[0]) if (!(await delay(ABSENCE_POLL_MS, signal))) return;
      await run(stage);
    };
    try {
      await runAll(scope, [
        ...options.stages.map(run),
        ...(options.standIn ?? []).map((stage) => unlessInterrupted(runOnceAbsent(stage))),
        unlessInterrupted(settings.follow({ topic: "settings", partition: 0 }, outages, signal, heard)),
        unlessInterrupted(watching()),
        ...(voidBefore > 0 ? [unlessInterrupted(herald.watch(runtime.scheduled))] : []),
      ]);
    } finally {
      await workshop.close();
    }
  }
  try {
    for (let epoch = -1; !done && !options.stopping.aborted && epoch !== topics.erasures.epoch; ) {
      if (epoch >= 0) await views.retire();
      epoch = topics.erasures.epoch;
      await withScope([options.stopping], runEpoch);
    }
  } finally {
    server?.close();
    ledger.close();
  }
  return done ? "done" : "stopped";
}

const NOTIFIER = stageNamed("notifier");

/** The webhook is never stored, so the notifier runs in just those workers that are given it. */
export function withNotifier<W extends RunPlan>({ settings }: Project, watching: W): W {
  const notifies = settings.state.current.webhook !== null && watching.stages.length > 0;
  const adjusted = (stages: StageDefinition[]): StageDefinition[] => [
    ...stages.filter(({ name }) => name !== NOTIFIER.name),
    ...(notifies ? [NOTIFIER] : []),
  ];
  return { ...watching, stages: adjusted(watching.stages), until: watching.until && adjusted(watching.until) };
}

export async function notifyOfEnd(project: Project, workshop: Workshop): Promise<void> {
  if (!project.settings.state.current.webhook) return;
  const { pages, posts, images } = await crawlTotals(project);
  const text = `the crawl is over (pages: ${pages}, posts: ${posts}, images: ${images})`;
  const notice = { event: "crawl-finished", text, pages, posts, images };
  await notify(workshop.partsFor(NOTIFIER.name), notice);
}
