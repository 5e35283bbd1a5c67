import { Metrics, serveMetrics } from "../connectors/metrics.ts";
import { BackPressure } from "../runtime/back-pressure.ts";
import { Patience, unlessInterrupted } from "../runtime/patience.ts";
import { Bell, together, withScope } from "../runtime/signals.ts";
import { openWorkshop } from "./parts.ts";
import type { Project } from "./project.ts";
import { requestPaths, type Watching, watchLag } from "./watch.ts";

export interface DataflowOptions extends Watching {
  stopping: AbortSignal;
}

/** Runs processors until they are done or told to stop, and says which. */
export async function runDataflow(project: Project, options: DataflowOptions): Promise<"done" | "stopped"> {
  const { journal, settings, views, logger } = project;
  const metrics = new Metrics();
  const patience = new Patience(logger);
  const backPressure = new BackPressure(requestPaths(), metrics);
  const settingsChanged = new Bell();
  const runtime = {
    journal,
    settings: settings.state,
    settingsChanged,
    metrics,
    logger,
    patience,
    views,
    backPressure,
  };
  const blobs = await project.blobs();
  const { metricsHost, metricsPort } = settings.state.current;
  const server = metricsPort === null ? null : await serveMetrics(metrics, metricsHost, metricsPort);
  if (server) logger.info({ url: server.url }, `Metrics are at ${server.url}`);

  let done = false;
  /** An erasure ends it early, since the processors hold views of what came before. */
  async function runEpoch(scope: AbortController): Promise<void> {
    const { epoch } = journal.erasures;
    const heard = (): void => (journal.erasures.epoch === epoch ? settingsChanged.ring() : scope.abort());
    const { signal } = scope;
    // Every scheduler starts a new epoch when this one joins, so older leases would only be fetched twice.
    const voidBefore = options.stages.some(({ schedules }) => schedules) ? Date.now() : 0;
    const workshop = openWorkshop(project, blobs, runtime, { voidBefore, stopping: signal });
    const watching = async (): Promise<void> => {
      done = await watchLag(project, runtime, options, signal);
      scope.abort();
    };
    try {
      await together(scope, [
        ...options.stages.map((stage) => stage.run(workshop.partsFor(stage.name), runtime, signal)),
        unlessInterrupted(settings.follow({ topic: "settings", partition: 0 }, patience, signal, heard)),
        unlessInterrupted(watching()),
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
  }
  return done ? "done" : "stopped";
}
