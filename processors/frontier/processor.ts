// The frontier's clock-driven half. Each tick picks the hosts to look at: those that an event has touched, whose timer
// is due, or that were waiting for room under back-pressure. The dispatcher decides what each is asked.
import type { Lane } from "../../fetching/request-kinds.ts";
import { LANE_TOPICS, LANES } from "../../fetching/request-kinds.ts";
import type { Source, Ticker } from "../../runtime/consumer/source.ts";
import type { Outputs } from "../../runtime/processor.ts";
import type { Settings } from "../../schemas/settings/index.ts";
import { siteOf } from "../../schemas/url.ts";
import { implement } from "../implement.ts";
import { FRONTIER_VIEW, type Frontier } from "./fold/view.ts";
import { Dispatcher } from "./schedule/dispatcher.ts";
import { type Host, HostTable, WaitingHosts } from "./schedule/hosts.ts";
import { type FrontierTopic, TickOutputs } from "./schedule/outputs.ts";
import type { FrontierStore } from "./state/store.ts";

/** Leases of one lane that a partition may have out. More would only wait in the fetchers. */
const MAX_LEASES = 768;
/** So that fetchers work on one half while the frontier works on the other. */
const LEASES_PER_TICK = MAX_LEASES / 2;
/** Hosts served in one tick, so that a large frontier does not hold up the event loop. */
const HOSTS_PER_TICK = 1000;

export class Scheduler implements Ticker<FrontierTopic> {
  readonly #store: FrontierStore;
  readonly #settings: () => Settings;
  readonly #hosts = new HostTable();
  readonly #dispatcher: Dispatcher;
  readonly #waitingForRoom: Record<Lane, WaitingHosts>;
  #settingsSeen: Settings | null = null;
  #touchedSeen = -1;

  constructor(store: FrontierStore, settings: () => Settings, epoch: number) {
    this.#store = store;
    this.#settings = settings;
    let tickets = 0;
    const queue = (): WaitingHosts => new WaitingHosts(() => tickets++);
    this.#waitingForRoom = { page: queue(), image: queue() };
    this.#dispatcher = new Dispatcher(store, this.#hosts, epoch);
  }

  tick(now: number, room: (topic: FrontierTopic) => number): { outputs: Outputs<FrontierTopic>; again: number } {
    const settings = this.#settings();
    this.#wakeTouched(settings, now);
    const output = new TickOutputs();
    const most = (lane: Lane): number => Math.min(LEASES_PER_TICK, room(LANE_TOPICS[lane]));
    const allowed = { page: most("page"), image: most("image") };
    const hasRoom = (lane: Lane): boolean =>
      this.#hosts.requests[lane] < MAX_LEASES && output.requests(lane).length < allowed[lane];
    const wantRoom = (host: Host, lane: Lane): void => this.#waitingForRoom[lane].add(host);
    const serve = (host: Host, called?: Lane): void => {
      const mayGo = (lane: Lane): boolean =>
        hasRoom(lane) && (lane === called || this.#waitingForRoom[lane].maySkip(host));
      this.#dispatcher.serve(host, { now, settings, output, hasRoom: mayGo, wantRoom });
    };
    for (let served = 0; served < HOSTS_PER_TICK; served++) {
      const host = this.#hosts.takeDue(now);
      if (!host) break;
      serve(host);
    }
    for (const lane of LANES) {
      for (let served = 0; served < HOSTS_PER_TICK && hasRoom(lane); served++) {
        const host = this.#waitingForRoom[lane].take();
        if (!host) break;
        serve(host, lane);
      }
    }
    const isCutShort = (lane: Lane): boolean => hasRoom(lane) || output.requests(lane).length === LEASES_PER_TICK;
    const roomUnused = LANES.some((lane) => isCutShort(lane) && this.#waitingForRoom[lane].size > 0);
    return { outputs: output.outputs, again: roomUnused ? now : this.#hosts.nextWakeAt };
  }

  #wakeTouched(settings: Settings, now: number): void {
    // A raised limit can give any origin work.
    if (settings !== this.#settingsSeen) this.#touchedSeen = -1;
    this.#settingsSeen = settings;
    for (const [origin, name, touched, priority, sentAt, backoffUntil] of this.#store.touchedAfter(this.#touchedSeen)) {
      const host = this.#hosts.named(siteOf(`${name}/`));
      host.origins.add(origin);
      host.priority = priority;
      host.sentAt = Math.max(host.sentAt, sentAt);
      host.backoffUntil = Math.max(host.backoffUntil, backoffUntil);
      this.#hosts.wake(host, now);
      this.#touchedSeen = touched;
    }
  }
}

export const FRONTIER = implement({
  create: ({ settings }): Source<"crawl-events", FrontierTopic, Frontier> => ({
    view: FRONTIER_VIEW,
    start: (store, now) => new Scheduler(store, settings, now),
  }),
});
