// The scheduler's memory, none of which is stored: each host's timing and leases in flight, and the queues of hosts.
import TinyQueue from "tinyqueue";
import type { Lane } from "../../../fetching/request-kinds.ts";

/** Something that the scheduler has emitted for a URL and has yet to see folded. */
export interface Pending {
  step: number;
  deadline: number;
  site: number;
  /** Null for a refusal or a notice, which sends no request. */
  lane: Lane | null;
  /** It counts against its site's limit on pages or images, as a robots.txt does not. */
  counted: boolean;
}

/** One host's timing, across the sites of a partition that use it. */
export class Host {
  /** Origins that may have work, in the order in which they get a turn. */
  readonly origins = new Set<number>();
  /** By URL id. */
  readonly pending = new Map<number, Pending>();
  requests = 0;
  /** That of the site that used it last. */
  priority = 0;
  lane: Lane | null = null;
  releasedAt = Number.NEGATIVE_INFINITY;
  /** Until then it is within its crawl delay, and not worth reading the tables for. */
  idleUntil = 0;
  sentAt = 0;
  backoffUntil = 0;
  wakeAt = Number.POSITIVE_INFINITY;
  /** Its place in the queues of `WaitingHosts`, and how many more requests it may have from that place. */
  ticket = 0;
  turnsLeft = 0;
}

/**
 * A host keeps its place for this many requests. If every request sent it behind thousands of others, its connection
 * would have closed, and its rules and rows would have left the caches, by the time of the next.
 */
const TURNS_IN_A_ROW = 20;

/** Hosts that wait for room under back-pressure: by priority, then round-robin, or the fastest would take it all. */
export class WaitingHosts {
  readonly #members = new Set<Host>();
  readonly #queue = new TinyQueue<{ host: Host; priority: number; ticket: number }>(
    [],
    (a, b) => b.priority - a.priority || a.ticket - b.ticket,
  );
  readonly #nextTicket: () => number;

  constructor(nextTicket: () => number) {
    this.#nextTicket = nextTicket;
  }

  get size(): number {
    return this.#members.size;
  }

  add(host: Host): void {
    if (this.#members.has(host)) return;
    if (host.turnsLeft <= 0) [host.ticket, host.turnsLeft] = [this.#nextTicket(), TURNS_IN_A_ROW];
    this.#queue.push({ host, priority: host.priority, ticket: host.ticket });
    this.#members.add(host);
  }

  /** Whether a host may take room without joining the queue. */
  maySkip(host: Host): boolean {
    const first = this.#queue.peek();
    return !first || (host.turnsLeft > 0 && host.priority >= first.priority && !this.#members.has(host));
  }

  take(): Host | undefined {
    const host = this.#queue.pop()?.host;
    if (host) this.#members.delete(host);
    return host;
  }
}

/** The hosts of a partition, with a timer each. */
export class HostTable {
  readonly #byName = new Map<string, Host>();
  readonly #timers = new TinyQueue<{ at: number; host: Host; priority: number }>(
    [],
    (a, b) => a.at - b.at || b.priority - a.priority,
  );
  readonly #bySite: Record<Lane, Map<number, number>> = { page: new Map(), image: new Map() };
  readonly requests: Record<Lane, number> = { page: 0, image: 0 };

  named(name: string): Host {
    const host = this.#byName.get(name) ?? new Host();
    this.#byName.set(name, host);
    return host;
  }

  /** Keeps the earlier of this time and the one already set. */
  wake(host: Host, at: number): void {
    if (at >= host.wakeAt) return;
    host.wakeAt = at;
    this.#timers.push({ at, host, priority: host.priority });
  }

  get nextWakeAt(): number {
    return this.#timers.peek()?.at ?? Number.POSITIVE_INFINITY;
  }

  takeDue(now: number): Host | null {
    while (this.nextWakeAt <= now) {
      const timer = this.#timers.pop();
      if (timer?.host.wakeAt !== timer?.at || !timer) continue;
      timer.host.wakeAt = Number.POSITIVE_INFINITY;
      return timer.host;
    }
    return null;
  }

  inFlight(site: number, lane: Lane): number {
    return this.#bySite[lane].get(site) ?? 0;
  }

  begin(host: Host, url: number, pending: Pending): void {
    host.pending.set(url, pending);
    if (pending.lane) host.turnsLeft--;
    this.#count(host, pending, 1);
  }

  /** Forgets what `isOver` says has an outcome or has expired, which frees its slot. */
  release(host: Host, isOver: (url: number, pending: Pending) => boolean): void {
    for (const [url, pending] of host.pending) {
      if (!isOver(url, pending)) continue;
      host.pending.delete(url);
      this.#count(host, pending, -1);
    }
  }

  #count(host: Host, { lane, site, counted }: Pending, change: number): void {
    if (!lane) return;
    host.requests += change;
    this.requests[lane] += change;
    if (counted) this.#bySite[lane].set(site, this.inFlight(site, lane) + change);
  }
}
