import { join } from "node:path";
import { Metrics } from "../connectors/metrics.ts";
import { serveMetrics } from "../connectors/metrics-server.ts";
import { BackPressure } from "../runtime/back-pressure.ts";
import { CrashGuard } from "../runtime/crash-guard.ts";
import { CrashLedger } from "../runtime/crash-ledger.ts";
import { Patience, unlessInterrupted } from "../runtime/patience.ts";
import { Bell, pause, together, withScope } from "../runtime/signals.ts";
import { layout } from "./folder.ts";
import { Herald } from "./herald.ts";
import { notifyOfEnd, withNotifier } from "./notifying.ts";
import { openWorkshop } from "./parts.ts";
import type { Project } from "./project.ts";
import { requestPaths, type Watching, watchLag } from "./watch.ts";
import type { WiredStage } from "./wiring.ts";

const ABSENCE_POLL_MS = 1000;

export interface DataflowOptions extends Watching {
  stopping: AbortSignal;
}

/** Runs processors until they are done or told to stop, and says which. */
export async function runDataflow(project: Project, asked: DataflowOptions): Promise<"done" | "stopped"> {
  const options = withNotifier(project, asked);
  const { journal, settings, views, logger } = project;
  const metrics = new Metrics();
  const patience = new Patience(logger, metrics);
  const backPressure = new BackPressure(requestPaths(), metrics);
  const settingsChanged = new Bell();
  const { data, metricsHost, metricsPort } = settings.state.current;
  const blobs = await project.blobs();
  for (const { name } of options.stages) metrics.joined.set({ processor: name }, 0);
  const server = metricsPort === null ? null : await serveMetrics(metrics, metricsHost, metricsPort);
  if (server) logger.info({ url: server.url }, `Metrics are at ${server.url}`);
  const ledger = new CrashLedger(join(layout(data).crashes, settings.state.founded?.id ?? ""));
  // A process that is killed while it stops was killed by its operator.
  options.stopping.addEventListener("abort", () => ledger.close(), { once: true });
  const runtime = {
    crashes: new CrashGuard(ledger),
    journal,
    settings: settings.state,
    settingsChanged,
    metrics,
    logger,
    patience,
    views,
    backPressure,
    scheduled: new Set<number>(),
  };

  let done = false;
  /** An erasure ends it early, since the processors hold views of what came before. */
  async function runEpoch(scope: AbortController): Promise<void> {
    const { epoch } = journal.erasures;
    const heard = (): void => (journal.erasures.epoch === epoch ? settingsChanged.ring() : scope.abort());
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
    const run = (stage: WiredStage): Promise<void> => stage.run(workshop.partsFor(stage.name), runtime, signal);
    const runOnceAbsent = async (stage: WiredStage): Promise<void> => {
      const workers = (): Promise<number[]> => journal.members([stage]);
      while ((await patience.waitOut(workers, signal))[0]) if (!(await pause(ABSENCE_POLL_MS, signal))) return;
      await run(stage);
    };
    try {
      await together(scope, [
        ...options.stages.map(run),
        ...(options.standIn ?? []).map((stage) => unlessInterrupted(runOnceAbsent(stage))),
        unlessInterrupted(settings.follow({ topic: "settings", partition: 0 }, patience, signal, heard)),
        unlessInterrupted(watching()),
        ...(voidBefore > 0 ? [unlessInterrupted(herald.watch(runtime.scheduled))] : []),
      ]);
    } finally {
      await workshop.close();
    }
  }
  try {
    for (let epoch = -1; !done && !options.stopping.aborted && epoch !== journal.erasures.epoch; ) {
      if (epoch >= 0) await views.retire();
      epoch = journal.erasures.epoch;
      await withScope([options.stopping], runEpoch);
    }
  } finally {
    server?.close();
    ledger.close();
  }
  return done ? "done" : "stopped";
}
