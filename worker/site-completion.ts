// Writes a record to `site-endings` when a site has nothing left to fetch or to mine. It runs beside the frontier and
// writes in its name, because the frontier's own view cannot tell whether the miner has caught up.
import { setImmediate as nextTurn } from "node:timers/promises";
import pLimit from "p-limit";
import { FRONTIER_VIEW } from "../processors/frontier/fold/view.ts";
import { ANNOUNCED_VIEW, endingOf, isUntouchedSince, sitesTouchedAfter } from "../processors/frontier/status.ts";
import type { Project } from "../project/open.ts";
import { delay } from "../runtime/async.ts";
import { produce } from "../runtime/consumer/produce.ts";
import { barrier, measureLag } from "../runtime/flow/lag.ts";
import type { Runtime } from "../runtime/stage.ts";
import type { SiteEnding } from "../schemas/records/crawl.ts";
import type { Settings } from "../schemas/settings/index.ts";
import { STAGES, sendsRequests } from "../topology/graph.ts";
import { FEEDBACK_TOPIC, STAGE } from "../topology/index.ts";

const ROUND_MS = 1000;
const LAG_POLL_MS = 250;
const SITES_PER_TURN = 200;

/** The stages that can still give a site work once it has no request in flight. */
const LINK_SOURCES = STAGES.filter(
  (stage) => stage.outputs.includes(FEEDBACK_TOPIC) && !sendsRequests(stage) && !stage.schedules,
);

export class SiteCompletionMonitor {
  readonly #project: Project;
  readonly #runtime: Runtime;
  readonly #signal: AbortSignal;
  /** By partition: the last event looked at, and under which settings. */
  readonly #seen = new Map<number, { offset: number; settings: Settings }>();
  readonly #oneAtATime = pLimit(1);

  constructor(project: Project, runtime: Runtime, signal: AbortSignal) {
    this.#project = project;
    this.#runtime = runtime;
    this.#signal = signal;
  }

  /** Checks the partitions that this process schedules, which change as it runs. */
  async watch(scheduled: Set<number>): Promise<void> {
    while (await delay(ROUND_MS, this.#signal)) {
      await this.#runtime.outages.retry(() => this.announce([...scheduled]), this.#signal);
    }
  }

  /** Says how many endings it wrote. */
  announce(partitions: number[]): Promise<number> {
    return this.#oneAtATime(() => this.#round(partitions));
  }

  async #round(partitions: number[]): Promise<number> {
    const { views } = this.#project;
    const settings = this.#runtime.settings.current;
    const announced = await views.open(ANNOUNCED_VIEW);
    let written = 0;
    for (const partition of partitions) {
      const frontier = await views.open(FRONTIER_VIEW, partition);
      const seen = this.#seen.get(partition);
      // A lowered limit can end any site.
      let offset = seen?.settings === settings ? seen.offset : -1;
      const ended: { id: number; ending: SiteEnding }[] = [];
      const touched = sitesTouchedAfter(frontier.state, offset);
      const lookAt = frontier.database.transaction((sites: typeof touched) => {
        for (const site of sites) {
          const ending = endingOf(frontier.state, site, settings, Date.now());
          if (ending && !announced.state.has(ending)) ended.push({ id: site.id, ending });
          offset = Math.max(offset, site.sequence);
        }
      });
      for (let at = 0; at < touched.length; at += SITES_PER_TURN) {
        if (at > 0) await nextTurn();
        lookAt(touched.slice(at, at + SITES_PER_TURN));
      }
      if (ended.length > 0) {
        await this.#waitForLinks();
        await Promise.all([frontier.catchUp(undefined, this.#signal), announced.catchUp()]);
        if (this.#signal.aborted) break;
        const endings = ended
          .filter(({ id, ending }) => isUntouchedSince(frontier.state, id, ending.sequence))
          .flatMap(({ ending }) => (announced.state.has(ending) ? [] : ending));
        await produce(STAGE.frontier, { "site-endings": endings }, this.#runtime, this.#signal);
        written += endings.length;
      }
      this.#seen.set(partition, { offset, settings });
    }
    return written;
  }

  /** A page is in the log before its outcome, so after this wait the links of every fetched page are in the log too. */
  async #waitForLinks(): Promise<void> {
    const havePassed = barrier(LINK_SOURCES);
    while (!havePassed(await measureLag(LINK_SOURCES, this.#runtime)) && (await delay(LAG_POLL_MS, this.#signal)));
  }
}
