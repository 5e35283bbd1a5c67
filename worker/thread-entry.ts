import { setPriority } from "node:os";
import { workerData } from "piscina";

// Only on Linux does a priority belong to a thread. Elsewhere it would slow the whole process.
if (workerData?.yields && process.platform === "linux") setPriority(19);

/** The work that runs on worker threads. A thread loads a task's code when it first needs it. */
const TASKS = {
  mine: async () => (await import("../processors/miner/task.ts")).mineStored,
  inspect: async () => (await import("../processors/downloader/task.ts")).inspect,
  compare: async () => (await import("../processors/dedup/task.ts")).compare,
  detect: async () => (await import("../processors/detector/task.ts")).detect,
  embedPassages: async () => (await import("../embedding/task.ts")).embedPassages,
  embedImages: async () => (await import("../embedding/task.ts")).embedImages,
};

export type TaskName = keyof typeof TASKS;
export type Task<N extends TaskName> = Awaited<ReturnType<(typeof TASKS)[N]>>;

const loaded = new Map<TaskName, Promise<(job: never) => unknown>>();

/** The entry point of each thread. Without a job it only loads the task. */
export default async function runTask({ name, job }: { name: TaskName; job?: never }): Promise<unknown> {
  const task = loaded.get(name) ?? TASKS[name]();
  loaded.set(name, task);
  const run = await task;
  return job === undefined ? null : run(job);
}
