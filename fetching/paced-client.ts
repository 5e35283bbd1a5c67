// Sends one request, within its host's crawl delay and concurrency. Every request that gleaner makes to a site passes
// through here, so this is also where `--block-host` and the timeout are applied.

import type { GetOptions, Http, HttpResponse, RequestSpec } from "../connectors/http/http.ts";
import { FetchError } from "../connectors/http/http.ts";
import { Condition, graceAfter } from "../runtime/async.ts";
import type { OutageRetrier } from "../runtime/outage-retry.ts";
import type { Settings } from "../schemas/settings/index.ts";
import { siteOf } from "../schemas/url.ts";
import { blockedHost } from "../schemas/url-patterns.ts";
import type { Permit } from "./host-limiter.ts";
import { HostLimiter } from "./host-limiter.ts";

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

  /** Retries `store` through an outage, and sends no request meanwhile, since its response could not be stored either. */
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
