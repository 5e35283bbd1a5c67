import { LRUCache } from "lru-cache";
import { parseRobots, type RobotsRules, robotsUrl } from "../../connectors/http/robots.ts";
import type { Refusal } from "../../schemas/reasons/index.ts";
import type { RequestKind } from "../../schemas/records/crawl.ts";
import type { Settings } from "../../schemas/settings/index.ts";
import { MAX_URL_LENGTH } from "../../schemas/url.ts";
import type { Host, Hosts } from "./hosts.ts";
import { couldOvershoot, type Lane, LEASE_SLACK_MS, limitsOf, ROBOTS_LIFE_MS, spentLimit } from "./policy.ts";
import type { Emitted } from "./records.ts";
import type { FrontierStore } from "./store.ts";
import type { OriginRow, SiteRow, UrlRow } from "./tables.ts";

/** Refusals of one host that may be on their way round the log at once. */
const MAX_REFUSALS = 500;
/** How soon to look again at a site whose limit hangs on requests to other hosts. */
const LIMIT_RECHECK_MS = 200;
const MAX_GAP_MS = 2 ** 31 - 1;

export interface Tick {
  now: number;
  settings: Settings;
  emitted: Emitted;
  hasRoom(lane: Lane): boolean;
  /** Asks that the host be served again when there is room. */
  wantRoom(lane: Lane): void;
}

interface Turn extends Tick {
  host: Host;
  origin: OriginRow;
  site: SiteRow;
}

/** `released` a request; has work but must `wait`; or is `idle` until an event touches it. */
type Result = "released" | "wait" | "idle";

/** Decides what one host is asked next, and when. */
export class Dispatcher {
  readonly #store: FrontierStore;
  readonly #hosts: Hosts;
  readonly #epoch: number;
  readonly #rules = new LRUCache<string, RobotsRules>({ maxSize: 16_000_000 });

  constructor(store: FrontierStore, hosts: Hosts, epoch: number) {
    this.#store = store;
    this.#hosts = hosts;
    this.#epoch = epoch;
  }

  serve(host: Host, tick: Tick): void {
    const { now, settings } = tick;
    this.#hosts.settle(host, (url, { step, deadline }) => deadline <= now || !this.#store.isOpen(url, step));
    // A Set is iterated live, so an origin that has released a request goes to the back and gets another turn.
    for (const id of host.origins) {
      if (host.requests >= settings.hostConcurrency) break;
      const origin = this.#store.origin(id);
      const result = this.#serveOrigin({ ...tick, host, origin, site: this.#store.site(origin.site) });
      if (result !== "wait") host.origins.delete(id);
      if (result === "released") host.origins.add(id);
    }
    for (const { deadline } of host.pending.values()) this.#hosts.wake(host, deadline);
  }

  /** Images go first: a page has only so many, whereas pages lead to ever more pages. */
  #serveOrigin(turn: Turn): Result {
    const images = this.#serveLane(turn, "image");
    if (images === "released" || images === "host-busy") return images === "released" ? images : "wait";
    const pages = this.#serveLane(turn, "page");
    if (pages === "host-busy") return "wait";
    return pages === "idle" ? images : pages;
  }

  #serveLane(turn: Turn, lane: Lane): Result | "host-busy" {
    const { host, origin, site, now } = turn;
    const limits = limitsOf(site, turn.settings);
    if (spentLimit(site, limits, lane)) return "idle";
    const robotsAreFresh = origin.robotsAt !== null && now - origin.robotsAt < ROBOTS_LIFE_MS;
    let result: Result = "idle";
    for (const row of this.#store.queue(origin.id, lane, limits.depth, now)) {
      result = "wait";
      if (host.pending.has(row.id)) continue;
      if (!origin.downReason && !robotsAreFresh) return this.#readRobots(turn);
      const refusal = this.#refusal(origin, row);
      if (refusal) {
        if (host.pending.size >= MAX_REFUSALS) break;
        turn.emitted.refuse(site.name, lane, row, refusal, origin.downReason ? "failed" : "rejected", now);
        this.#begin(turn, row, null, false);
      } else if (couldOvershoot(site, limits, lane, this.#hosts.inFlight(site.id, lane))) {
        return this.#waitUntil(host, now + LIMIT_RECHECK_MS);
      } else {
        return this.#release(turn, lane, row, Math.max(limits.gapMs, this.#rulesOf(origin).crawlDelayMs));
      }
    }
    return result;
  }

  #refusal(origin: OriginRow, row: UrlRow): Refusal | null {
    if (origin.downReason) return { reason: origin.downReason, detail: origin.downDetail ?? "" };
    const url = row.hop ?? row.subject;
    if (url.length > MAX_URL_LENGTH) return { reason: "url-too-long", detail: `over ${MAX_URL_LENGTH} characters` };
    if (this.#rulesOf(origin).allows(url)) return null;
    return { reason: "robots-disallowed", detail: `${robotsUrl(origin.name)} forbids ${row.hop ?? "it"}` };
  }

  #readRobots(turn: Turn): Result | "host-busy" {
    const { host, origin, site } = turn;
    const row = this.#store.find(site.id, "robots", robotsUrl(origin.name));
    if (!row || host.pending.has(row.id)) return "wait";
    if (origin.robotsAt === null) return this.#release(turn, "robots", row, limitsOf(site, turn.settings).gapMs);
    turn.emitted.expireRobots(site.name, origin.name);
    this.#hosts.begin(host, row.id, {
      step: row.step,
      deadline: turn.now + 1000,
      site: site.id,
      lane: null,
      counted: false,
    });
    return "wait";
  }

  #release(turn: Turn, kind: RequestKind, row: UrlRow, gapMs: number): Result | "host-busy" {
    const { host, origin, site, now, settings } = turn;
    const lane = kind === "image" ? kind : "page";
    if (row.notBefore > now) return this.#waitUntil(host, row.notBefore);
    if (!turn.hasRoom(lane)) {
      turn.wantRoom(lane);
      return "wait";
    }
    let due = Math.max(host.holdUntil, host.releasedAt + gapMs);
    // Pages and images may be fetched by different processes, and neither knows when the other last sent a request.
    if (gapMs > 0 && lane !== host.lane) {
      if (host.requests > 0) return "host-busy";
      // Nor is it known what the last scheduler had in flight.
      const inherited = host.lane === null && origin.robotsAt !== null ? this.#epoch : 0;
      due = Math.max(due, host.sentAt + gapMs, inherited + gapMs);
    }
    if (due > now) {
      this.#hosts.wake(host, due);
      return "host-busy";
    }
    host.lane = lane;
    host.releasedAt = now;
    const deadline = this.#begin(turn, row, lane, kind !== "robots");
    const terms = { site: site.name, kind, epoch: this.#epoch, deadline, retries: settings.retries };
    turn.emitted.lease(lane, row, { ...terms, gapMs: Math.min(Math.ceil(gapMs), MAX_GAP_MS) });
    return "released";
  }

  /** Returns the deadline. */
  #begin({ host, site, now, settings }: Turn, row: UrlRow, lane: Lane | null, counted: boolean): number {
    const deadline = now + Math.ceil(settings.timeoutSeconds * 1000) + LEASE_SLACK_MS;
    this.#hosts.begin(host, row.id, { step: row.step, deadline, site: site.id, lane, counted });
    return deadline;
  }

  #waitUntil(host: Host, at: number): Result {
    this.#hosts.wake(host, at);
    return "wait";
  }

  #rulesOf({ id, name, robotsAt }: OriginRow): RobotsRules {
    const key = `${id}@${robotsAt}`;
    const cached = this.#rules.get(key);
    if (cached) return cached;
    const text = this.#store.robotsText(id);
    const rules = parseRobots(name, text);
    this.#rules.set(key, rules, { size: text.length + 500 });
    return rules;
  }
}
