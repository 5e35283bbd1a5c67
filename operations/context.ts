// operations/ holds what a user can ask for, written once for the command line, the library and the dashboard. A front
// end reads its own kind of input, and supplies this context.
import type { Project } from "../project/open.ts";
import { UserError } from "../schemas/errors.ts";
import type { Settings } from "../schemas/settings/index.ts";
import type { RunPlan } from "../worker/run.ts";
import { runWorker } from "../worker/run.ts";

export interface OperationContext {
  project: Project;
  /** The settings that the user gave for this call. */
  overrides: Partial<Settings>;
  /** Runs stages to the plan's end, with the front end's progress display. It throws if the user stops it first. */
  run(plan: RunPlan): Promise<void>;
}

/** A `run` that throws the signal's reason once the work in flight has finished. */
export function runUnlessAborted(project: Project, signal: AbortSignal): OperationContext["run"] {
  return async (plan) => {
    if ((await runWorker(project, plan, signal)) === "stopped") throw signal.reason;
  };
}

/** Only one process may run the stages of an embedded log. */
export function lockLog({ topics: { log } }: Project): void {
  if (log.tryLock()) return;
  throw new UserError(
    `Another gleaner is running the processors of ${log.location}. Give it seeds with: gleaner seed URL`,
  );
}
