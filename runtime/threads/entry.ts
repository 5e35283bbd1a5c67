// The entry point of each worker thread. It loads a task's module when the task is first used.
import { setPriority } from "node:os";
import { workerData } from "piscina";
import type { Task } from "./task.ts";

// Only on Linux does a priority belong to a thread. Elsewhere it would slow the whole process.
if (workerData?.lowPriority && process.platform === "linux") setPriority(19);

type Module = Record<string, (job: unknown) => unknown>;

const modules = new Map<string, Promise<Module>>();

/** Without a job it only loads the task. */
export default async function runTask({ module, name, job }: Task & { job?: unknown }): Promise<unknown> {
  const loading: Promise<Module> = modules.get(module) ?? import(module);
  modules.set(module, loading);
  const run = (await loading)[name];
  if (!run) throw new Error(`${module} exports no task named ${name}`);
  return job === undefined ? null : run(job);
}
