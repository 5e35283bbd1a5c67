// The rate limiter of each host. It admits requests in order of arrival, within the host's crawl delay and concurrency.
// The delay runs from the moment that a request is written, or a slow handshake would put two requests side by side at
// the server.

import { LRUCache } from "lru-cache";

/** Permission to make one request to a host. */
export interface Permit {
  /** The request has reached the host, so the crawl delay starts now. Only the first call counts. */
  sent(): void;
  /** Frees the slot. A permit that ends unsent starts no delay. */
  end(): void;
}

interface Waiter {
  gapMs: number;
  admit(permit: Permit): void;
}

interface HostQueue {
  waiting: Set<Waiter>;
  inFlight: number;
  /** Permits whose requests are still connecting. */
  unsent: number;
  timer?: NodeJS.Timeout;
}

const REMEMBERED_HOSTS = 50_000;

export class HostLimiter {
  readonly #concurrency: () => number;
  readonly #queues = new Map<string, HostQueue>();
  readonly #lastSent = new LRUCache<string, number>({ max: REMEMBERED_HOSTS });

  constructor(concurrency: () => number) {
    this.#concurrency = concurrency;
  }

  /** Null when the signal aborts first. */
  acquire(host: string, gapMs: number, signal: AbortSignal): Promise<Permit | null> {
    if (signal.aborted) return Promise.resolve(null);
    const queue = this.#queues.get(host) ?? { waiting: new Set(), inFlight: 0, unsent: 0 };
    this.#queues.set(host, queue);
    return new Promise((resolve) => {
      const leave = (): void => {
        queue.waiting.delete(waiter);
        resolve(null);
        this.#advance(host, queue);
      };
      const waiter: Waiter = {
        gapMs,
        admit(permit) {
          signal.removeEventListener("abort", leave);
          resolve(permit);
        },
      };
      signal.addEventListener("abort", leave, { once: true });
      queue.waiting.add(waiter);
      this.#advance(host, queue);
    });
  }

  #advance(host: string, queue: HostQueue): void {
    clearTimeout(queue.timer);
    for (const waiter of queue.waiting) {
      if (queue.inFlight >= this.#concurrency() || (waiter.gapMs > 0 && queue.unsent > 0)) return;
      const waitMs = (this.#lastSent.get(host) ?? -Infinity) + waiter.gapMs - performance.now();
      if (waitMs > 0) {
        queue.timer = setTimeout(() => this.#advance(host, queue), Math.ceil(waitMs));
        return;
      }
      queue.waiting.delete(waiter);
      waiter.admit(this.#begin(host, queue));
    }
    if (queue.inFlight === 0) this.#queues.delete(host);
  }

  #begin(host: string, queue: HostQueue): Permit {
    let unsent = true;
    queue.inFlight++;
    queue.unsent++;
    return {
      sent: () => {
        if (!unsent) return;
        unsent = false;
        queue.unsent--;
        this.#lastSent.set(host, performance.now());
        this.#advance(host, queue);
      },
      end: () => {
        if (unsent) queue.unsent--;
        unsent = false;
        queue.inFlight--;
        this.#advance(host, queue);
      },
    };
  }
}
