// Serves the frontier's leases: one HTTP request each, and one outcome. Redirects, retries and robots.txt are further
// leases, so nothing here loops. The fetcher and the downloader of a process share one, so a host's rate covers both.
import { LRUCache } from "lru-cache";
import { hostOf, isLoopback } from "../connectors/http/address-guard.ts";
import { FetchError, type Http, type HttpResponse, type RequestSpec } from "../connectors/http/http.ts";
import { networkIsUp, statusRefusal } from "../connectors/http/status.ts";
import { SILENT } from "../connectors/logger.ts";
import { graceAfter, unlessAborted } from "../runtime/async.ts";
import { OutageRetrier } from "../runtime/outage-retry.ts";
import { mergeOutputs, type Outputs } from "../runtime/processor.ts";
import type { Request } from "../schemas/records/crawl.ts";
import type { Settings } from "../schemas/settings/index.ts";
import type { TopicName } from "../schemas/topics.ts";
import { originOf, siteOf } from "../schemas/url.ts";
import { namesHost } from "../schemas/url-patterns.ts";
import { conditionalHeaders, versionOf } from "./conditional-get.ts";
import { classifyRefusal, classifyResponse, type FetchResult, outcomeRecords } from "./outcomes.ts";
import type { Exchange, PacedRequest } from "./paced-client.ts";
import { isPrivateAddress, PacedClient } from "./paced-client.ts";
import { KINDS } from "./request-kinds.ts";

export interface LeaseFetcherOptions {
  http: Http;
  settings(): Settings;
  /** Asked only about a URL whose host has shown a private address. */
  mayBePrivate(url: string): Promise<boolean>;
  /** Leases of an earlier epoch are dropped. */
  minEpoch: number;
  /** Retries and reports an outage of the blob store. The default reports nothing. */
  outages?: OutageRetrier;
  /** Counts crashes in the handling of a response, under keys that tell one attempt at a URL from another. */
  guard?<T>(keys: string[], work: () => Promise<T>): Promise<T>;
  networkIsUp?(): boolean;
}

/** The records to produce for a response, or the result to report instead of storing it. */
export type Handled<Out extends TopicName> = { outputs: Outputs<Out> } | FetchResult;

/** It is called again with the same response after an `Outage`. */
export type ResponseHandler<Out extends TopicName> = (response: HttpResponse) => Promise<Handled<Out>>;

export type Served<Out extends TopicName> = Outputs<Out | "rejections" | "crawl-events">;

const REMEMBERED_SITES = 50_000;
/** Without a bound, a scheduler that took over on a machine with a slower clock would be ignored for ever. */
const EPOCH_MEMORY_MS = 5 * 60_000;
/** A guessed URL that hangs must not hold up a crawl for long. */
const GUESS_TIMEOUT_MS = 10_000;
const MAX_LATENCY_MS = 600_000;

export class LeaseFetcher {
  readonly minEpoch: number;
  readonly #options: Required<LeaseFetcherOptions>;
  readonly #client: PacedClient;
  readonly #epochs = new LRUCache<string, number>({ max: REMEMBERED_SITES, ttl: EPOCH_MEMORY_MS });
  readonly #madeAt = performance.now();
  readonly #privateOrigins = new LRUCache<string, true>({ max: REMEMBERED_SITES });

  constructor(options: LeaseFetcherOptions) {
    this.#options = { networkIsUp, guard: (_, work) => work(), outages: new OutageRetrier(SILENT), ...options };
    this.#client = new PacedClient(options.http, options.settings);
    this.minEpoch = options.minEpoch;
  }

  /** Gives one outcome, or nothing for a lease that is dropped. `handle` gets only a response that is to be stored. */
  async fetch<Out extends TopicName>(
    request: Request,
    stopping: AbortSignal,
    handle: ResponseHandler<Out>,
  ): Promise<Served<Out>> {
    if (stopping.aborted || this.#isExpired(request)) return {};
    this.#epochs.set(request.site, request.epoch);
    try {
      const exchange = await this.#exchange(request, stopping);
      if (!exchange) return {};
      const { reply, sentAt } = exchange;
      const isError = reply instanceof FetchError;
      const [result, outputs = {}] = isError
        ? [this.#classifyError(request, reply)]
        : await this.#handle(request, reply, stopping, handle);
      const at = Date.now();
      const latencyMs = isError ? null : Math.min(Math.max(0, reply.fetchedAt - sentAt), MAX_LATENCY_MS);
      // A page in the browser has gone on sending requests to its host until now.
      const outcome = outcomeRecords(request, { ...result, latencyMs }, request.render ? at : sentAt, at);
      return mergeOutputs([outputs as Served<Out>, outcome as Served<Out>]);
    } catch (error) {
      if (stopping.aborted) return {};
      throw error;
    }
  }

  /**
   * A request that a leased page makes from the browser. It may reach a private address only on the page's own site or
   * on a host in --allow-host, since the page can read the response. Null when it was not sent.
   */
  async getSubresource(request: Request, spec: RequestSpec, signal: AbortSignal): Promise<Exchange["reply"] | null> {
    const { settings, mayBePrivate } = this.#options;
    const site = siteOf(request.url) === request.site ? request.site : undefined;
    const allowPrivate = namesHost(settings().allowHost, request.url) || (!!site && (await mayBePrivate(request.url)));
    return (await this.#send(request, { ...spec, site, allowPrivate }, signal))?.reply ?? null;
  }

  async #handle<Out extends TopicName>(
    request: Request,
    response: HttpResponse,
    stopping: AbortSignal,
    handle: ResponseHandler<Out>,
  ): Promise<[FetchResult, Outputs<Out>?]> {
    const result = classifyResponse(request, response);
    if (result) return [result];
    const gone = statusRefusal(response.status);
    const version = gone ? null : versionOf(request, response);
    if (version && version.digest === request.version?.digest) return [{ result: "unchanged", version }];
    const { guard, outages } = this.#options;
    // A retried fetch has a new offset, so crashes are counted here, by URL. A render runs in another process.
    const guarded = (): Promise<Handled<Out>> =>
      request.render ? handle(response) : guard([`${request.step} ${request.subject}`], () => handle(response));
    const handled = await this.#client
      .storing(() => unlessAborted(guarded(), graceAfter(stopping)), outages, stopping)
      .catch((error: unknown) =>
        error instanceof FetchError ? classifyRefusal(request, error) : Promise.reject(error),
      );
    if ("result" in handled) return [handled];
    return [gone ? { result: "rejected", ...gone } : { result: "fetched", version }, handled.outputs];
  }

  /** Past its deadline, or given by a scheduler that another has replaced. */
  #isExpired({ site, epoch, deadline }: Request): boolean {
    const isYoung = performance.now() - this.#madeAt < EPOCH_MEMORY_MS;
    return Date.now() > deadline || epoch < Math.max(isYoung ? this.minEpoch : 0, this.#epochs.get(site) ?? 0);
  }

  /** A private address needs permission for every request. Asking can be slow, so it holds none of the host's slots. */
  async #exchange(request: Request, stopping: AbortSignal): Promise<Exchange | null> {
    const { kind, site, url } = request;
    const spec = { ...KINDS[kind].spec(request, this.#options.settings()), site, headers: conditionalHeaders(request) };
    const send = (allowPrivate: boolean): Promise<Exchange | null> =>
      this.#send(request, { ...spec, allowPrivate }, stopping);
    const isAllowed = (): Promise<boolean> => unlessAborted(this.#options.mayBePrivate(url), stopping);
    if (this.#privateOrigins.get(originOf(url))) return send(await isAllowed());
    const exchange = await send(false);
    if (!exchange || !isPrivateAddress(exchange.reply)) return exchange;
    this.#privateOrigins.set(originOf(url), true);
    if (await isAllowed()) return send(true);
    return this.#isExpired(request) ? null : exchange;
  }

  #send(request: Request, options: Omit<PacedRequest, "gapMs">, stopping: AbortSignal): Promise<Exchange | null> {
    const { url, gapMs, guessed } = request;
    const [maxTimeoutMs, isCancelled] = [guessed ? GUESS_TIMEOUT_MS : Infinity, () => this.#isExpired(request)];
    return this.#client.send(url, { ...options, gapMs, maxTimeoutMs, isCancelled }, stopping);
  }

  #classifyError(request: Request, error: FetchError): FetchResult {
    const { reason, detail, address } = error;
    const offline =
      (reason === "connection-failed" || reason === "dns-failure") &&
      !isLoopback(address ?? hostOf(new URL(request.url))) &&
      !this.#options.networkIsUp();
    return offline ? { result: "offline", reason, detail } : classifyRefusal(request, error);
  }
}
