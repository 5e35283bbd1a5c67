import { Piscina } from "piscina";
import type { Task, TaskName } from "./thread-entry.ts";

type Pooled<N extends TaskName> = (job: Parameters<Task<N>>[0]) => Promise<Awaited<ReturnType<Task<N>>>>;

const TASKS_AT_THREAD = 8;

/** Worker threads, started when the first processor asks for a task. */
export class TaskPool {
  readonly #threads: number;
  readonly #yields: boolean;
  #pool: Piscina | null = null;

  /** Threads that yield take only the CPU time that nothing else wants. */
  constructor(threads: number, { yields = false } = {}) {
    this.#yields = yields;
    this.#threads = threads;
  }

  task = <N extends TaskName>(name: N): Pooled<N> => {
    const pool = this.#started();
    return (job) => pool.run({ name, job });
  };

  /** Resolves once the threads have loaded the task's code, so that its first job is not in flight all that while. */
  load = async (name: TaskName): Promise<void> => {
    await Promise.all(Array.from({ length: this.#threads }, () => this.#started().run({ name })));
  };

  #started(): Piscina {
    this.#pool ??= new Piscina({
      filename: new URL("./thread-entry.js", import.meta.url).href,
      minThreads: this.#threads,
      maxThreads: this.#threads,
      // Tasks wait at the thread, which would otherwise idle whenever the main thread is busy or waits for the disk.
      concurrentTasksPerWorker: TASKS_AT_THREAD,
      recordTiming: false,
      workerData: { yields: this.#yields },
    });
    return this.#pool;
  }

  /** Waits for running tasks, because ending a thread in the middle of an inference aborts the process. */
  async close(): Promise<void> {
    await this.#pool?.close();
  }
}
