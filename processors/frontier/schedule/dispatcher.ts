// Decides what one host is asked next, and when: a lease, a refusal by the filters, or a time at which to look again.
import { tdmrepUrl } from "../../../connectors/http/opt-outs.ts";
import { robotsUrl } from "../../../connectors/http/robots.ts";
import type { Lane } from "../../../fetching/request-kinds.ts";
import { KINDS, LANES } from "../../../fetching/request-kinds.ts";
import type { RequestKind } from "../../../schemas/records/crawl.ts";
import type { Settings } from "../../../schemas/settings/index.ts";
import { type FilterResult, UrlFilter } from "../filters/url-filter.ts";
import {
  auxiliaryKinds,
  couldOvershoot,
  crawlDelayOf,
  cutoffOf,
  filtersDigest,
  leaseMs,
  limitsOf,
  PROBE_AFTER,
  ROBOTS_LIFE_MS,
  shouldRender,
} from "../policy.ts";
import type { Backlog, FrontierStore } from "../state/store.ts";
import { AGAIN_RANK, type OriginRow, type SiteRow, type UrlRow } from "../state/tables.ts";
import type { Host, HostTable } from "./hosts.ts";
import type { TickOutputs } from "./outputs.ts";

/** Refusals of one host that may be produced and not yet folded. */
const MAX_REFUSALS = 500;
/** How soon to look again at a site whose limit hangs on requests to other hosts. */
const LIMIT_RECHECK_MS = 200;
/** How long an event about a whole origin may take to be folded before it is sent again. */
const NOTICE_MS = 1000;
/** Bounds how late a refusal or a shorter crawl delay is noticed at a host with a long one. */
const MAX_IDLE_MS = 500;

const NOTHING_EARLIER = { version: null, revisit: false };

export interface Tick {
  now: number;
  settings: Settings;
  output: TickOutputs;
  hasRoom(lane: Lane): boolean;
  /** Asks that the host be served again when there is room. */
  wantRoom(host: Host, lane: Lane): void;
}

interface OriginTick extends Tick {
  host: Host;
  origin: OriginRow;
  site: SiteRow;
  backlog: Backlog;
}

/** `wait`: the origin has work that cannot go yet. `host-busy`: nothing of its host can. `idle`: it has no work. */
type Result = "released" | "wait" | "host-busy" | "idle";

export class Dispatcher {
  readonly #store: FrontierStore;
  readonly #hosts: HostTable;
  readonly #epoch: number;
  readonly #filter: UrlFilter;

  constructor(store: FrontierStore, hosts: HostTable, epoch: number) {
    this.#store = store;
    this.#hosts = hosts;
    this.#epoch = epoch;
    this.#filter = new UrlFilter(store);
  }

  serve(host: Host, tick: Tick): void {
    const { now, settings, output, hasRoom, wantRoom } = tick;
    this.#hosts.release(
      host,
      (url, { step, deadline }) => deadline <= now || (url > 0 && !this.#store.isOpen(url, step)),
    );
    // A Set is iterated live, so an origin that has released a request goes to the back and gets another turn.
    for (const id of host.origins) {
      if (host.requests >= settings.hostConcurrency) break;
      if (now < host.idleUntil) {
        this.#hosts.wake(host, host.idleUntil);
        break;
      }
      const backlog = this.#store.backlog(id);
      // With more hosts than room this is the usual case, and it needs no more of the tables.
      const lanes = backlog.retries ? [] : LANES.filter((lane) => backlog[lane]);
      if (lanes.length > 0 && !lanes.some(hasRoom)) {
        for (const lane of lanes) wantRoom(host, lane);
        continue;
      }
      const origin = this.#store.origin(id);
      const site = this.#store.site(origin.site);
      const result = this.#serveOrigin({ now, settings, output, hasRoom, wantRoom, host, origin, site, backlog });
      if (result === "released" || result === "idle") host.origins.delete(id);
      if (result === "released") host.origins.add(id);
    }
    for (const { deadline } of host.pending.values()) this.#hosts.wake(host, deadline);
  }

  /** Images go first: a page has only so many, whereas pages lead to ever more pages. The rest fills idle time. */
  #serveOrigin(tick: OriginTick): Result {
    const { origin, site, settings } = tick;
    if (site.paused) return "idle";
    const filters = filtersDigest(settings);
    if (site.filters !== filters) return this.#notify(tick, { filters });
    const isRefusing = origin.refusals >= PROBE_AFTER;
    const probe = isRefusing ? this.#serveKind(tick, "probe") : "idle";
    if (probe !== "idle") return probe;
    const images = this.#serveKind(tick, "image");
    if (images === "released" || images === "host-busy") return images;
    let result = this.#serveKind(tick, "page");
    if (result === "idle" && this.#store.hasAuxiliary(origin.id)) {
      for (const kind of auxiliaryKinds(settings)) {
        // A page still with the miner may yet lead to one that is served.
        if (result === "idle" && (kind !== "probe" || site.mined >= site.pages)) result = this.#serveKind(tick, kind);
      }
    }
    return result === "idle" ? images : result;
  }

  #serveKind(tick: OriginTick, kind: RequestKind): Result {
    const { host, origin, site, now, settings } = tick;
    const limits = limitsOf(site, settings);
    let result: Result = "idle";
    for (const id of this.#store.queue(origin.id, kind, cutoffOf(site, limits, kind), now, tick.backlog)) {
      result = "wait";
      if (host.pending.has(id)) continue;
      const row = this.#store.url(id);
      const own = this.#filter.checkSettings(origin, row, settings);
      const rulesAwaited = own ? null : this.#readRules(tick);
      if (rulesAwaited) return rulesAwaited;
      const refusal = own ?? this.#filter.checkOriginRules(origin, row, settings);
      if (refusal) {
        if (host.pending.size >= MAX_REFUSALS) break;
        this.#refuse(tick, kind, row, refusal);
      } else if (isCounted(kind, row) && couldOvershoot(site, limits, kind, this.#hosts.inFlight(site.id, kind))) {
        return this.#waitUntil(host, now + LIMIT_RECHECK_MS);
      } else {
        return this.#release(tick, kind, row);
      }
    }
    return result;
  }

  /** Null once the origin's robots.txt is fresh and its tdmrep.json has been asked for. */
  #readRules(tick: OriginTick): Result | null {
    const { host, origin, site, now, settings } = tick;
    if (origin.robotsAt !== null) {
      if (now - origin.robotsAt >= ROBOTS_LIFE_MS) return this.#notify(tick, { robotsExpired: origin.name });
      if (origin.tdmrepAt !== null || settings.ignoreOptOut.includes("tdm-reserved")) return null;
    }
    const kind = origin.robotsAt === null ? "robots" : "tdmrep";
    const row = this.#store.find(site.id, kind, (kind === "robots" ? robotsUrl : tdmrepUrl)(origin.name));
    if (!row || host.pending.has(row.id)) return "wait";
    // Once these two have been redirected, only the fetcher checks them against `--block-host`.
    const refusal = kind === "tdmrep" && !row.currentUrl ? this.#filter.checkOriginRules(origin, row, settings) : null;
    if (!refusal) return this.#release(tick, kind, row);
    this.#refuse(tick, kind, row, refusal);
    return "wait";
  }

  /** The event is pending under the negative of the origin's id, which no URL has. */
  #notify({ host, origin, site, now, output }: OriginTick, event: Parameters<TickOutputs["notify"]>[1]): Result {
    if (host.pending.has(-origin.id)) return "wait";
    output.notify(site.name, event);
    const deadline = now + NOTICE_MS;
    this.#hosts.begin(host, -origin.id, { step: 0, deadline, site: site.id, lane: null, counted: false });
    return "wait";
  }

  #refuse(tick: OriginTick, kind: RequestKind, row: UrlRow, refusal: FilterResult): void {
    const { host, site, now, settings, output } = tick;
    output.refuse(site.name, kind, row, refusal, now);
    const deadline = now + leaseMs(settings, false);
    this.#hosts.begin(host, row.id, { step: row.step, deadline, site: site.id, lane: null, counted: false });
  }

  #release(tick: OriginTick, kind: RequestKind, row: UrlRow): Result {
    const { host, origin, site, now, settings } = tick;
    const { lane } = KINDS[kind];
    if (row.notBefore > now) return this.#waitUntil(host, row.notBefore);
    if (!tick.hasRoom(lane)) {
      tick.wantRoom(host, lane);
      return "wait";
    }
    const crawlDelayMs = origin.robotsAt === null ? 0 : this.#filter.rulesOf(origin).crawlDelayMs;
    const gapMs = Math.max(crawlDelayOf(site, origin, settings), crawlDelayMs);
    let due = Math.max(host.backoffUntil, host.releasedAt + gapMs);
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
    host.idleUntil = now + Math.min(gapMs, MAX_IDLE_MS);
    const render = kind === "page" && shouldRender(site, row, settings);
    const deadline = now + leaseMs(settings, render);
    this.#hosts.begin(host, row.id, { step: row.step, deadline, site: site.id, lane, counted: isCounted(kind, row) });
    const { version, revisit } = row.stored ? this.#store.earlier(row) : NOTHING_EARLIER;
    const terms = { site: site.name, kind, epoch: this.#epoch, deadline, gapMs: Math.ceil(gapMs), render, revisit };
    // A shell stays the same whatever its scripts go on to show, so it is never asked for conditionally.
    tick.output.lease(row, Object.assign(terms, { version: render ? null : version }), settings.retries);
    return "released";
  }

  #waitUntil(host: Host, at: number): Result {
    this.#hosts.wake(host, at);
    return "wait";
  }
}

function isCounted(kind: RequestKind, row: UrlRow): kind is Lane {
  return KINDS[kind].role === "content" && row.rank !== AGAIN_RANK;
}
