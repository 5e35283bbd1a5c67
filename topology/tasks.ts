/** The work that runs on worker threads. A thread loads a task's code when it first needs it. */
export const TASKS = {
  mine: async () => (await import("../processors/miner/task.ts")).mineStored,
  inspect: async () => (await import("../processors/downloader/task.ts")).inspect,
  compare: async () => (await import("../processors/dedup/task.ts")).compare,
  detect: async () => (await import("../processors/detector/task.ts")).detect,
};

export type TaskName = keyof typeof TASKS;
export type Task<N extends TaskName> = Awaited<ReturnType<(typeof TASKS)[N]>>;

const loaded = new Map<TaskName, Promise<(job: never) => unknown>>();

/** The entry point of each thread. */
export default async function runTask({ name, job }: { name: TaskName; job: never }): Promise<unknown> {
  const task = loaded.get(name) ?? TASKS[name]();
  loaded.set(name, task);
  return (await task)(job);
}
