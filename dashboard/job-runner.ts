// Runs the crawls and replays that the page asks for, one at a time. Each job opens the project for itself, so the
// embedded log is free for a command again as soon as the job ends.
import type { OperationContext } from "../operations/context.ts";
import { lockLog, runUnlessAborted } from "../operations/context.ts";
import { type Project, withProject } from "../project/open.ts";
import { messageOf } from "../schemas/errors.ts";
import type { Settings } from "../schemas/settings/index.ts";
import { REQUIRED_STAGES } from "../topology/graph.ts";

export interface Job {
  name: string;
  run(context: OperationContext): Promise<unknown>;
}

export class JobRunner {
  failure: string | null = null;
  readonly #project: Project;
  readonly #overrides: Partial<Settings>;
  #jobs: Job[] = [];
  #working: Promise<void> = Promise.resolve();
  #stopping = new AbortController();

  constructor(project: Project, overrides: Partial<Settings>) {
    this.#project = project;
    this.#overrides = overrides;
  }

  get job(): string | null {
    return this.#jobs[0]?.name ?? null;
  }

  /** Queues the job, unless another process runs stages and so will do the work. False in that case. */
  async addUnlessOthersRun(job: Job): Promise<boolean> {
    if (this.#stopping.signal.aborted) await this.#working;
    const workers = await this.#project.topics.members(REQUIRED_STAGES);
    if (this.job === null && workers.some(Boolean)) return false;
    this.add(job);
    return true;
  }

  /** It is queued even behind a job of the same kind, since that one may be about to end. */
  add(job: Job): void {
    if (this.#jobs.push(job) === 1) this.#working = this.#work();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#working;
  }

  async #work(): Promise<void> {
    this.failure = null;
    this.#stopping = new AbortController();
    const { signal: stopping } = this.#stopping;
    const { logger } = this.#project;
    try {
      for (let job = this.#jobs[0]; job && !stopping.aborted; this.#jobs.shift(), job = this.#jobs[0]) {
        const { run } = job;
        await withProject(this.#overrides, "write", logger, async (project) => {
          lockLog(project);
          // The overrides were stored when the dashboard started.
          await run({ project, overrides: {}, run: runUnlessAborted(project, stopping) });
        });
      }
    } catch (error) {
      this.failure = error === stopping.reason ? null : `The ${this.job} stopped: ${messageOf(error)}`;
      if (this.failure) logger.error(this.failure);
    }
    this.#jobs = [];
  }
}
