import { LRUCache } from "lru-cache";

/** Leave to make one request to a host. */
export interface Permit {
  /** The host has been troubled, and its gap starts now. Only the first call counts. */
  sent(): void;
  /** Frees the slot. A turn that ends unsent costs no gap. */
  end(): void;
}

interface Waiter {
  gapMs: number;
  admit(turn: Permit): void;
}

interface HostQueue {
  waiting: Set<Waiter>;
  inFlight: number;
  /** Turns whose requests are still connecting. */
  unsent: number;
  timer?: NodeJS.Timeout;
}

const REMEMBERED_HOSTS = 50_000;

/**
 * Gives turns at each host in order of arrival, within its gap and its concurrency. The gap runs from the moment that
 * a request is written, or a slow handshake would put two requests side by side at the server.
 */
export class HostLimiter {
  readonly #concurrency: () => number;
  readonly #lines = new Map<string, HostQueue>();
  readonly #lastSent = new LRUCache<string, number>({ max: REMEMBERED_HOSTS });

  constructor(concurrency: () => number) {
    this.#concurrency = concurrency;
  }

  /** Null when the signal aborts first. */
  take(host: string, gapMs: number, signal: AbortSignal): Promise<Permit | null> {
    if (signal.aborted) return Promise.resolve(null);
    const line = this.#lines.get(host) ?? { waiting: new Set(), inFlight: 0, unsent: 0 };
    this.#lines.set(host, line);
    return new Promise((resolve) => {
      const leave = (): void => {
        line.waiting.delete(waiter);
        resolve(null);
        this.#advance(host, line);
      };
      const waiter: Waiter = {
        gapMs,
        admit(turn) {
          signal.removeEventListener("abort", leave);
          resolve(turn);
        },
      };
      signal.addEventListener("abort", leave, { once: true });
      line.waiting.add(waiter);
      this.#advance(host, line);
    });
  }

  #advance(host: string, line: HostQueue): void {
    clearTimeout(line.timer);
    for (const waiter of line.waiting) {
      if (line.inFlight >= this.#concurrency() || (waiter.gapMs > 0 && line.unsent > 0)) return;
      const waitMs = (this.#lastSent.get(host) ?? -Infinity) + waiter.gapMs - performance.now();
      if (waitMs > 0) {
        line.timer = setTimeout(() => this.#advance(host, line), Math.ceil(waitMs));
        return;
      }
      line.waiting.delete(waiter);
      waiter.admit(this.#begin(host, line));
    }
    if (line.inFlight === 0) this.#lines.delete(host);
  }

  #begin(host: string, line: HostQueue): Permit {
    let unsent = true;
    line.inFlight++;
    line.unsent++;
    return {
      sent: () => {
        if (!unsent) return;
        unsent = false;
        line.unsent--;
        this.#lastSent.set(host, performance.now());
        this.#advance(host, line);
      },
      end: () => {
        if (unsent) line.unsent--;
        unsent = false;
        line.inFlight--;
        this.#advance(host, line);
      },
    };
  }
}
