// Sends one request, within its host's crawl delay and concurrency. Every request that gleaner makes to a site passes
// through here, so this is also where `--block-host` and the timeout are applied.
import { LRUCache } from "lru-cache";
import type { GetOptions, Http, HttpResponse, RequestSpec } from "../connectors/http/http.ts";
import { FetchError } from "../connectors/http/http.ts";
import { Condition, graceAfter } from "../runtime/async.ts";
import type { OutageRetrier } from "../runtime/outage-retry.ts";
import type { Settings } from "../schemas/settings/index.ts";
import { siteOf } from "../schemas/url.ts";
import { blockedHost } from "../schemas/url-patterns.ts";

export interface PacedRequest extends RequestSpec, Pick<GetOptions, "site" | "allowPrivate"> {
  gapMs: number;
  /** Shortens the timeout of the settings. */
  maxTimeoutMs?: number;
  /** Asked again when the host is due, since the wait can be long. */
  isCancelled?(): boolean;
}

export interface Exchange {
  reply: HttpResponse | FetchError;
  sentAt: number;
}

export class PacedClient {
  readonly #http: Http;
  readonly #settings: () => Settings;
  readonly #limiter: HostLimiter;
  /** One for each response that waits for the blob store. No request leaves while there are any. */
  readonly #unstored = new Set<object>();
  readonly #stored = new Condition();

  constructor(http: Http, settings: () => Settings) {
    this.#http = http;
    this.#settings = settings;
    this.#limiter = new HostLimiter(() => settings().hostConcurrency);
  }

  /** Null when the request was not sent, because it was cancelled or the signal aborted. */
  async send(url: string, request: PacedRequest, stopping: AbortSignal): Promise<Exchange | null> {
    const { gapMs, maxTimeoutMs = Infinity, isCancelled, ...options } = request;
    const blocked = blockedHost(this.#settings().blockHost, url);
    if (blocked) return { reply: new FetchError(blocked), sentAt: Date.now() };
    const permit = await this.#acquire(siteOf(url), gapMs, stopping);
    if (!permit) return null;
    try {
      if (stopping.aborted || isCancelled?.()) return null;
      let sentAt = Date.now();
      const onSent = (): void => {
        sentAt = Date.now();
        permit.sent();
      };
      const timeoutMs = Math.min(Math.round(this.#settings().timeoutSeconds * 1000), maxTimeoutMs);
      const reply = await this.#http
        .get(url, { ...options, timeoutMs, signal: graceAfter(stopping), onSent })
        .catch((error: unknown) => (error instanceof FetchError ? error : Promise.reject(error)));
      // A connection that failed counts as a request too.
      if (!isPrivateAddress(reply)) permit.sent();
      return { reply, sentAt };
    } finally {
      permit.end();
    }
  }

  /** Retries `store` through an outage, and sends no request meanwhile, since no response could be stored. */
  async storing<T>(store: () => Promise<T>, outages: OutageRetrier, stopping: AbortSignal): Promise<T> {
    const response = {};
    try {
      return await outages.retry(store, stopping, () => this.#unstored.add(response));
    } finally {
      if (this.#unstored.delete(response)) this.#stored.notifyAll();
    }
  }

  async #acquire(host: string, gapMs: number, stopping: AbortSignal): Promise<Permit | null> {
    for (;;) {
      const permit = await this.#limiter.acquire(host, gapMs, stopping);
      if (!permit || this.#unstored.size === 0) return permit;
      permit.end();
      while (this.#unstored.size > 0 && !stopping.aborted) await this.#stored.wait(stopping);
    }
  }
}

/** Whether the address guard refused the request before it was sent. */
export function isPrivateAddress(reply: Exchange["reply"]): boolean {
  return reply instanceof FetchError && reply.reason === "private-address";
}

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

/**
 * The rate limiter of each host. It admits requests in order of arrival, within the host's crawl delay and concurrency.
 * The delay runs from the moment that a request is written, or a slow handshake would put two requests side by side at
 * the server.
 */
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
