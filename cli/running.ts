import { runDataflow } from "../topology/dataflow.ts";
import type { Watching } from "../topology/watch.ts";
import { tuneCompiler } from "./compiler.ts";
import { EXIT } from "./failure.ts";
import type { Invocation } from "./invocation.ts";
import { progressReporter } from "./progress.ts";
import type { Terminal } from "./terminal.ts";

/** Work that has not drained by then hangs on something that is away. It is not committed, so nothing is lost. */
const DRAIN_MS = 8000;

/** The first Ctrl-C aborts the signal and lets the work in flight finish, and the second exits at once. */
export function listenForInterrupt({ logger }: Terminal): { stopping: AbortSignal; unlisten(): void } {
  const stopping = new AbortController();
  const stop = (): void => {
    if (stopping.signal.aborted) process.exit(EXIT.interrupted);
    logger.info("Stopping. The same command goes on from here.");
    stopping.abort();
    setTimeout(() => {
      logger.warn("Some work did not finish in time. The next run does it again.");
      process.exit(EXIT.interrupted);
    }, DRAIN_MS).unref();
  };
  process.on("SIGINT", stop).on("SIGTERM", stop);
  return { stopping: stopping.signal, unlisten: () => void process.off("SIGINT", stop).off("SIGTERM", stop) };
}

/** Runs processors with progress, until they are done or interrupted. */
export async function runUntilStopped(invocation: Invocation, watching: Watching): Promise<"done" | "stopped"> {
  tuneCompiler();
  const { stopping, unlisten } = listenForInterrupt(invocation.terminal);
  try {
    const onSweep = watching.onSweep ?? progressReporter(invocation);
    return await runDataflow(invocation.project, { ...watching, stopping, onSweep });
  } finally {
    unlisten();
    invocation.terminal.showProgress("");
  }
}

/** For work that has an end. False, with the exit status set, when it was interrupted before then. */
export async function runToEnd(invocation: Invocation, watching: Watching): Promise<boolean> {
  const isDone = (await runUntilStopped(invocation, watching)) === "done";
  if (!isDone) process.exitCode = EXIT.interrupted;
  return isDone;
}
