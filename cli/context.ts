// What a command that works on a project gets: the open project, the terminal, and a way to run stages that shows
// progress and stops at Ctrl-C.
import type { OperationContext } from "../operations/context.ts";
import { type Access, type Project, withProject } from "../project/open.ts";
import type { Settings } from "../schemas/settings/index.ts";
import type { RunPlan } from "../worker/run.ts";
import { EXIT } from "./exit.ts";
import { type Flags, loadSettings } from "./input/settings.ts";
import { Terminal } from "./output/terminal.ts";

/** Work that has not drained by then waits for an unavailable service. It is not committed, so nothing is lost. */
const DRAIN_MS = 8000;

export interface CommandContext extends OperationContext {
  terminal: Terminal;
  json: boolean;
}

export interface OpenOptions {
  access: Access;
  /** This command's own defaults. */
  defaults?: Partial<Settings>;
  /** The exit status when the user stops the stages. */
  whenStopped?: number;
}

class Stopped extends Error {}

export async function inProject(
  flags: Flags,
  { access, defaults, whenStopped = EXIT.interrupted }: OpenOptions,
  work: (context: CommandContext) => Promise<void>,
): Promise<void> {
  const overrides = { ...defaults, ...(await loadSettings(flags)) };
  const terminal = new Terminal(overrides.logLevel);
  try {
    await withProject(overrides, access, terminal.logger, (project) => {
      const run = (plan: RunPlan): Promise<void> => runWithProgress(project, terminal, plan);
      return work({ project, overrides, run, terminal, json: flags.json === true });
    });
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    process.exitCode = whenStopped;
  } finally {
    terminal.showProgress("");
  }
}

async function runWithProgress(project: Project, terminal: Terminal, plan: RunPlan): Promise<void> {
  // Loaded here, so that a command which only reads starts sooner.
  const { runUnlessAborted } = await import("../operations/context.ts");
  const { progressReporter } = await import("./output/progress.ts");
  const { stopping, unlisten } = listenForInterrupt(terminal);
  try {
    await runUnlessAborted(project, stopping)({ ...plan, onLag: plan.onLag ?? progressReporter(project, terminal) });
  } finally {
    unlisten();
    terminal.showProgress("");
  }
}

/** The first Ctrl-C aborts the signal and lets the work in flight finish, and the second exits at once. */
export function listenForInterrupt({ logger }: Terminal): { stopping: AbortSignal; unlisten(): void } {
  const stopping = new AbortController();
  const stop = (): void => {
    if (stopping.signal.aborted) process.exit(EXIT.interrupted);
    logger.info("Stopping. The same command goes on from here.");
    stopping.abort(new Stopped());
    setTimeout(() => {
      logger.warn("Some work did not finish in time. The next run does it again.");
      process.exit(EXIT.interrupted);
    }, DRAIN_MS).unref();
  };
  process.on("SIGINT", stop).on("SIGTERM", stop);
  return { stopping: stopping.signal, unlisten: () => void process.off("SIGINT", stop).off("SIGTERM", stop) };
}
