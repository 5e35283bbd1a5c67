import { runDataflow } from "../topology/dataflow.ts";
import type { Watching } from "../topology/watch.ts";
import { EXIT } from "./failure.ts";
import type { Invocation } from "./invocation.ts";
import { progressReporter } from "./progress.ts";

/** Work that has not drained by then hangs on something that is away. It is not committed, so nothing is lost. */
const DRAIN_MS = 8000;

export { reserveLog } from "../topology/crawl.ts";

/** Runs processors with progress. The first Ctrl-C lets the work in flight finish, and the second exits at once. */
export async function runUntilStopped(invocation: Invocation, watching: Watching): Promise<"done" | "stopped"> {
  const stopping = new AbortController();
  const stop = (): void => {
    if (stopping.signal.aborted) process.exit(EXIT.interrupted);
    invocation.terminal.logger.info("Stopping. The same command goes on from here.");
    stopping.abort();
    setTimeout(() => {
      invocation.terminal.logger.warn("Some work did not finish in time. The next run does it again.");
      process.exit(EXIT.interrupted);
    }, DRAIN_MS).unref();
  };
  process.on("SIGINT", stop).on("SIGTERM", stop);
  try {
    const onSweep = watching.onSweep ?? progressReporter(invocation);
    return await runDataflow(invocation.project, { ...watching, stopping: stopping.signal, onSweep });
  } finally {
    process.off("SIGINT", stop).off("SIGTERM", stop);
    invocation.terminal.showProgress("");
  }
}
