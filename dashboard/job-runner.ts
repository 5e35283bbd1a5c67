import { reserveLog } from "../operations/crawl.ts";
import { type Project, withProject } from "../project/open.ts";
import { messageOf } from "../schemas/errors.ts";
import type { Settings } from "../schemas/settings/index.ts";
import { REQUIRED_STAGES, type RunPlan } from "../worker/lag-monitor.ts";
import { runWorker } from "../worker/run.ts";

export interface Job {
  name: string;
  /** Makes ready, and says what to run and until when. */
  plan(project: Project): Promise<RunPlan>;
}

/**
 * Runs what the page asks for when no other process would. Each job opens the project for itself, so the embedded log
 * is free for a command again as soon as the job ends.
 */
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

  /** False when another process runs processors, which leaves the work to that one. */
  async take(job: Job): Promise<boolean> {
    const { topics } = this.#project;
    if (this.#stopping.signal.aborted) await this.#working;
    const workers = await topics.members(REQUIRED_STAGES);
    if (this.job === null && workers.some(Boolean)) return false;
    // The job under way may be about to end, so it cannot be counted on for the new work.
    if (this.#jobs.push(job) === 1) this.#working = this.#work();
    return true;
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
        const { plan } = job;
        await withProject(this.#overrides, "write", logger, async (project) => {
          reserveLog(project);
          await runWorker(project, { ...(await plan(project)), stopping });
        });
      }
    } catch (error) {
      this.failure = `The ${this.job} stopped: ${messageOf(error)}`;
      logger.error(this.failure);
    }
    this.#jobs = [];
  }
}
