import { Piscina } from "piscina";
import type { OnThread, Task } from "./task.ts";

const TASKS_AT_THREAD = 8;

/** Worker threads, started when the first processor asks for a task. */
export class ThreadPool {
  readonly threads: number;
  readonly #lowPriority: boolean;
  #pool: Piscina | null = null;

  /** Threads of low priority take only the CPU time that nothing else wants. */
  constructor(threads: number, { lowPriority = false } = {}) {
    this.#lowPriority = lowPriority;
    this.threads = threads;
  }

  /** A function that runs the task on one of the threads. */
  async bind<F>({ module, name, preload }: Task<F>): Promise<OnThread<F>> {
    const pool = this.#started();
    if (preload) await Promise.all(Array.from({ length: this.threads }, () => pool.run({ module, name })));
    return ((job: unknown) => pool.run({ module, name, job })) as OnThread<F>;
  }

  #started(): Piscina {
    this.#pool ??= new Piscina({
      filename: new URL("./entry.js", import.meta.url).href,
      minThreads: this.threads,
      maxThreads: this.threads,
      // Tasks wait at the thread, which would otherwise idle whenever the main thread is busy or waits for the disk.
      concurrentTasksPerWorker: TASKS_AT_THREAD,
      recordTiming: false,
      workerData: { lowPriority: this.#lowPriority },
    });
    return this.#pool;
  }

  /** Waits for running tasks, because ending a thread in the middle of an inference aborts the process. */
  async close(): Promise<void> {
    await this.#pool?.close();
  }
}
