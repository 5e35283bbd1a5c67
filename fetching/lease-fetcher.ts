import { LRUCache } from "lru-cache";
import { hostOf, isLoopback } from "../connectors/http/address-guard.ts";
import { networkIsUp, statusRefusal } from "../connectors/http/errors.ts";
import {
  FetchError,
  type GetOptions,
  type Http,
  type HttpResponse,
  type RequestSpec,
} from "../connectors/http/http.ts";
import { optOutOf, optOutsIn } from "../connectors/http/opt-outs.ts";
import { SILENT } from "../connectors/logger.ts";
import { graceAfter, unlessAborted } from "../runtime/async.ts";
import { OutageRetrier } from "../runtime/outage-retry.ts";
import { mergeOutputs, type Outputs } from "../runtime/processor.ts";
import type { Refusal } from "../schemas/reasons.ts";
import type { Request } from "../schemas/records/crawl.ts";
import type { Settings } from "../schemas/settings/index.ts";
import type { TopicName } from "../schemas/topics.ts";
import { originOf, siteOf } from "../schemas/url.ts";
import { blockedHost, namesHost } from "../schemas/url-patterns.ts";
import { classifyRefusal, classifyResponse, ROBOTS, TDMREP } from "./classify.ts";
import { conditionalHeaders, versionOf } from "./conditional-get.ts";
import { HostLimiter, type Permit } from "./host-limiter.ts";
import { type FetchResult, outcomeRecords } from "./outcomes.ts";
import { Outages } from "./paced-client.ts";

export { abandon } from "./outcomes.ts";

export interface LeaseFetcherOptions {
  http: Http;
  settings(): Settings;
  /** Asked only about a URL whose host has shown a private address. */
  mayBePrivate(url: string): Promise<boolean>;
  /** Leases of an earlier epoch are dropped. */
  voidBefore: number;
  /** Waits out and reports an outage of the blob store, which halts all requests. The default reports nothing. */
  outages?: OutageRetrier;
  /** Runs what is done with an answer, which may crash the process. The names tell one try at a URL from another. */
  guard?<T>(names: string[], work: () => Promise<T>): Promise<T>;
  now?(): number;
  networkIsUp?(): boolean;
}

/** Turns an answer into records, or says what came of it instead. It is called again with the same answer after an `Outage`. */
export type ResponseHandler<Out extends TopicName> = (
  response: HttpResponse,
) => Promise<Outputs<Out> | Refusal | FetchResult>;

type Served<Out extends TopicName> = Outputs<Out | "rejections" | "crawl-events">;

type Asking = RequestSpec & Pick<GetOptions, "site">;

interface Visit {
  reply: HttpResponse | FetchError;
  sentAt: number;
}

const REMEMBERED_SITES = 50_000;
/** Without a bound, a scheduler that took over on a machine with a slower clock would be ignored for ever. */
const EPOCH_MEMORY_MS = 5 * 60_000;
/** A guess that hangs must not hold up a crawl for long. */
const GUESS_TIMEOUT_MS = 10_000;

const MAX_LATENCY_MS = 600_000;

const RULE_FILES: Partial<Record<Request["kind"], RequestSpec>> = { robots: ROBOTS, tdmrep: TDMREP };

/** Serves the frontier's leases. The fetcher and the downloader share one, so that a host's pace covers both. */
export class LeaseFetcher {
  readonly #options: Required<LeaseFetcherOptions>;
  readonly #turns: HostLimiter;
  readonly #storageGate: Outages;
  readonly #epochs = new LRUCache<string, number>({ max: REMEMBERED_SITES, ttl: EPOCH_MEMORY_MS });
  readonly #madeAt = performance.now();
  readonly #privateOrigins = new LRUCache<string, true>({ max: REMEMBERED_SITES });

  constructor(options: LeaseFetcherOptions) {
    const outages = options.outages ?? new OutageRetrier(SILENT);
    this.#options = { now: Date.now, networkIsUp, guard: (_, work) => work(), ...options, outages };
    this.#turns = new HostLimiter(() => options.settings().hostConcurrency);
    this.#storageGate = new Outages(outages);
  }

  /** Gives one outcome, or nothing for a lease that is dropped. A file of rules needs neither `wanted` nor `keep`. */
  async serve<Out extends TopicName>(
    request: Request,
    spec: RequestSpec,
    stopping: AbortSignal,
    keep: ResponseHandler<Out>,
  ): Promise<Served<Out>> {
    if (stopping.aborted || this.#isVoid(request)) return {};
    this.#epochs.set(request.site, request.epoch);
    try {
      const visit = await this.#visit(request, this.#asking(request, spec), stopping);
      if (!visit) return {};
      const { reply, sentAt } = visit;
      const isFault = reply instanceof FetchError;
      const [result, outputs = {}] = isFault
        ? [this.#judgeFault(request, reply)]
        : await this.#take(request, reply, stopping, keep);
      const at = this.#options.now();
      const latencyMs = isFault ? null : Math.min(Math.max(0, reply.fetchedAt - sentAt), MAX_LATENCY_MS);
      // A page in the browser has gone on asking its host for things until now.
      const accounts = outcomeRecords(request, { ...result, latencyMs }, request.render ? at : sentAt, at);
      return mergeOutputs([outputs as Served<Out>, accounts as Served<Out>]);
    } catch (error) {
      if (stopping.aborted) return {};
      throw error;
    }
  }

  /**
   * A request that a leased page makes from the browser. It may reach a private address only on the page's own site or
   * on a host in --allow-host, since the page can read the answer. Null when it was not sent.
   */
  async getAlongside(
    request: Request,
    spec: RequestSpec,
    over: AbortSignal,
  ): Promise<HttpResponse | FetchError | null> {
    const { settings, mayBePrivate } = this.#options;
    const site = siteOf(request.url) === request.site ? request.site : undefined;
    const allowPrivate = namesHost(settings().allowHost, request.url) || (!!site && (await mayBePrivate(request.url)));
    return (await this.#send(request, { ...spec, site }, allowPrivate, over))?.reply ?? null;
  }

  #asking(request: Request, spec: RequestSpec): Asking {
    const { kind, site } = request;
    if (kind !== "image") return { ...(RULE_FILES[kind] ?? spec), site, headers: conditionalHeaders(request) };
    const { ignoreOptOut } = this.#options.settings();
    const check: RequestSpec["check"] = (head) =>
      optOutOf("image", optOutsIn(Object.entries(head.headers), ignoreOptOut)) ?? spec.check?.(head) ?? null;
    return { ...spec, site, check };
  }

  async #take<Out extends TopicName>(
    request: Request,
    response: HttpResponse,
    stopping: AbortSignal,
    keep: ResponseHandler<Out>,
  ): Promise<[FetchResult, Outputs<Out>?]> {
    const result = classifyResponse(request, response);
    if (result) return [result];
    const gone = statusRefusal(response.status);
    const version = gone ? null : versionOf(request, response);
    if (version && version.digest === request.version?.digest) return [{ result: "unchanged", version }];
    // A render is slow, and happens in another process.
    const guarded = (): ReturnType<ResponseHandler<Out>> =>
      request.render
        ? keep(response)
        : this.#options.guard([`${request.step} ${request.subject}`], () => keep(response));
    const kept = await this.#storageGate
      .retry(() => unlessAborted(guarded(), graceAfter(stopping)), stopping)
      .catch((error: unknown) =>
        error instanceof FetchError ? classifyRefusal(request, error) : Promise.reject(error),
      );
    if ("result" in kept) return [kept as FetchResult];
    if (isRefusal(kept)) return [{ result: "rejected", reason: kept.reason, detail: kept.detail }];
    return [gone ? { result: "rejected", ...gone } : { result: "fetched", version }, kept];
  }

  #isVoid({ site, epoch, deadline }: Request): boolean {
    const { voidBefore, now } = this.#options;
    const isYoung = performance.now() - this.#madeAt < EPOCH_MEMORY_MS;
    return now() > deadline || epoch < Math.max(isYoung ? voidBefore : 0, this.#epochs.get(site) ?? 0);
  }

  /** Permission is asked outside the host's turn, since the answer can be slow, and anew for every request. */
  async #visit(request: Request, spec: Asking, stopping: AbortSignal): Promise<Visit | null> {
    const origin = originOf(request.url);
    const ask = (): Promise<boolean> => unlessAborted(this.#options.mayBePrivate(request.url), stopping);
    if (this.#privateOrigins.get(origin)) return this.#send(request, spec, await ask(), stopping);
    const visit = await this.#send(request, spec, false, stopping);
    if (!visit || !isGuarded(visit.reply)) return visit;
    this.#privateOrigins.set(origin, true);
    if (await ask()) return this.#send(request, spec, true, stopping);
    return this.#isVoid(request) ? null : visit;
  }

  async #send(request: Request, spec: Asking, allowPrivate: boolean, stopping: AbortSignal): Promise<Visit | null> {
    const { http, settings, now } = this.#options;
    const blocked = blockedHost(settings().blockHost, request.url);
    if (blocked) return { reply: new FetchError(blocked), sentAt: now() };
    const turn = await this.#turnFor(request, stopping);
    if (!turn) return null;
    try {
      if (stopping.aborted || this.#isVoid(request)) return null;
      let sentAt = now();
      const onSent = (): void => {
        sentAt = now();
        turn.sent();
      };
      const timeoutMs = Math.min(
        Math.round(settings().timeoutSeconds * 1000),
        request.guessed ? GUESS_TIMEOUT_MS : Infinity,
      );
      const reply = await http
        .get(request.url, { ...spec, timeoutMs, allowPrivate, signal: graceAfter(stopping), onSent })
        .catch((error: unknown) => (error instanceof FetchError ? error : Promise.reject(error)));
      // A connection that failed has troubled the host too.
      if (!isGuarded(reply)) turn.sent();
      return { reply, sentAt };
    } finally {
      turn.end();
    }
  }

  async #turnFor({ url, gapMs }: Request, stopping: AbortSignal): Promise<Permit | null> {
    for (;;) {
      const turn = await this.#turns.take(siteOf(url), gapMs, stopping);
      if (!turn || !this.#storageGate.ongoing) return turn;
      turn.end();
      await this.#storageGate.over(stopping);
    }
  }

  #judgeFault(request: Request, fault: FetchError): FetchResult {
    const { reason, detail, address } = fault;
    const offline =
      (reason === "connection-failed" || reason === "dns-failure") &&
      !isLoopback(address ?? hostOf(new URL(request.url))) &&
      !this.#options.networkIsUp();
    return offline ? { result: "offline", reason, detail } : classifyRefusal(request, fault);
  }
}

function isGuarded(reply: HttpResponse | FetchError): boolean {
  return reply instanceof FetchError && reply.reason === "private-address";
}

function isRefusal(kept: object): kept is Refusal {
  return "reason" in kept;
}
