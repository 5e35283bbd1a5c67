/** A function that runs on a worker thread. It is named by its module, so the main thread never loads its code. */
export interface Task<F = unknown> {
  module: string;
  name: string;
  /** The threads load it before its stage starts, so that the first jobs are not in flight all that while. */
  preload: boolean;
  /** Never set: it only carries the function's type. */
  type?: F;
}

/** Names an export of the `task.ts` that lies beside the module whose `import.meta.url` is given. */
export function task<F>(besideModule: string, name: string, { preload = false } = {}): Task<F> {
  return { module: new URL("task.js", besideModule).href, name, preload };
}

/** A task's function as the main thread calls it. */
export type OnThread<F> = F extends (job: infer Job) => infer Result ? (job: Job) => Promise<Awaited<Result>> : never;
