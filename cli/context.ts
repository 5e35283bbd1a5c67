import { type Access, type Project, withProject } from "../project/open.ts";
import type { Settings } from "../schemas/settings/index.ts";
import type { RunPlan } from "../worker/lag-monitor.ts";
import { runWorker } from "../worker/run.ts";
import { tuneCompiler } from "./compiler.ts";
import { EXIT } from "./exit.ts";
import { type Flags, loadSettings } from "./input/settings.ts";
import { progressReporter } from "./output/progress.ts";
import { Terminal } from "./output/terminal.ts";

/** What a command that works on a project has in hand. */
export interface CommandContext {
  project: Project;
  overrides: Partial<Settings>;
  terminal: Terminal;
  json: boolean;
}

export interface OpenOptions {
  access: Access;
  /** What this command assumes where the user gave nothing. */
  assumed?: Partial<Settings>;
}

export async function inProject(
  flags: Flags,
  { access, assumed }: OpenOptions,
  work: (context: CommandContext) => Promise<void>,
): Promise<void> {
  const overrides = { ...assumed, ...(await loadSettings(flags)) };
  const terminal = new Terminal(overrides.logLevel);
  try {
    await withProject(overrides, access, terminal.logger, (project) =>
      work({ project, overrides, terminal, json: flags.json === true }),
    );
  } finally {
    terminal.showProgress("");
  }
}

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
export async function runUntilStopped(context: CommandContext, watching: RunPlan): Promise<"done" | "stopped"> {
  tuneCompiler();
  const { stopping, unlisten } = listenForInterrupt(context.terminal);
  try {
    const onLag = watching.onLag ?? progressReporter(context);
    return await runWorker(context.project, { ...watching, stopping, onLag });
  } finally {
    unlisten();
    context.terminal.showProgress("");
  }
}

/** For work that has an end. False, with the exit status set, when it was interrupted before then. */
export async function runToEnd(context: CommandContext, watching: RunPlan): Promise<boolean> {
  const isDone = (await runUntilStopped(context, watching)) === "done";
  if (!isDone) process.exitCode = EXIT.interrupted;
  return isDone;
}
