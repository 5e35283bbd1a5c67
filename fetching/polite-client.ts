import { setTimeout as sleep } from "node:timers/promises";
import { challengeIn } from "../connectors/http/challenges.ts";
import { statusRefusal } from "../connectors/http/errors.ts";
import { HTML, untypedRefusal } from "../connectors/http/html.ts";
import { FetchError, type Http, type HttpResponse, type RequestSpec } from "../connectors/http/http.ts";
import { isRedirect, MAX_REDIRECTS, redirectTarget } from "../connectors/http/redirects.ts";
import { MAX_DELAY_MS, parseRobots, type RobotsRules, robotsUrl } from "../connectors/http/robots.ts";
import type { PageSource } from "../extraction/page.ts";
import { decodeHtml } from "../extraction/text/decode.ts";
import { UserError } from "../schemas/errors.ts";
import { checkSeed, plainSeed, withoutCredentials } from "../schemas/seed.ts";
import type { Settings } from "../schemas/settings/index.ts";
import { originOf, siteOf } from "../schemas/url.ts";
import { blockedHost } from "../schemas/url-patterns.ts";
import { ROBOTS } from "./classify.ts";

/** Fetches a few pages of one site outside any crawl, one at a time, under its robots.txt and at its pace. */
export class Guest {
  readonly start: string;
  readonly #http: Http;
  readonly #timeoutMs: number;
  readonly #blocked: string[];
  readonly #rules = new Map<string, RobotsRules>();
  #gapMs: number;
  #lastAt = Number.NEGATIVE_INFINITY;

  constructor(
    http: Http,
    given: string,
    { rate, timeoutSeconds, blockHost }: Pick<Settings, "rate" | "timeoutSeconds" | "blockHost">,
  ) {
    const seed = checkSeed(plainSeed(given));
    if ("problem" in seed) throw new UserError(`Cannot get ${withoutCredentials(given)}: ${seed.problem}`);
    this.start = seed.url;
    this.#blocked = blockHost;
    this.#http = http;
    this.#timeoutMs = timeoutSeconds * 1000;
    this.#gapMs = rate > 0 ? 1000 / rate : 0;
  }

  async page(url: string): Promise<PageSource> {
    try {
      const response = await this.#follow(url, HTML, (hop) => this.#obeyRobots(hop));
      const refusal = challengeIn(response) ?? statusRefusal(response.status) ?? untypedRefusal(response);
      if (refusal) throw new FetchError(refusal);
      return {
        url: response.url,
        html: decodeHtml(response.body, response.headers["content-type"]),
        fetchedAt: response.fetchedAt,
      };
    } catch (error) {
      throw error instanceof FetchError ? new UserError(`Cannot get ${url} (${error.reason}): ${error.detail}`) : error;
    }
  }

  async #obeyRobots(url: string): Promise<void> {
    const origin = originOf(url);
    let rules = this.#rules.get(origin);
    if (!rules) {
      const { status, body } = await this.#follow(robotsUrl(origin), ROBOTS);
      if (status === 429 || status >= 500)
        throw new FetchError({ reason: "robots-unreachable", detail: `HTTP ${status}` });
      rules = parseRobots(body.toString());
      this.#rules.set(origin, rules);
    }
    if (rules.crawlDelayMs > MAX_DELAY_MS) {
      const detail = `robots.txt asks for ${rules.crawlDelayMs / 1000} s between requests`;
      throw new FetchError({ reason: "robots-disallowed", detail });
    }
    this.#gapMs = Math.max(this.#gapMs, rules.crawlDelayMs);
    if (!rules.allows(url)) throw new FetchError({ reason: "robots-disallowed", detail: `robots.txt forbids ${url}` });
  }

  async #follow(
    first: string,
    spec: RequestSpec,
    before?: (url: string) => Promise<void>,
  ): Promise<HttpResponse & { url: string }> {
    for (let url = first, redirectsLeft = MAX_REDIRECTS; ; redirectsLeft--) {
      const blocked = blockedHost(this.#blocked, url);
      if (blocked) throw new FetchError(blocked);
      await before?.(url);
      await sleep(Math.max(0, this.#lastAt + this.#gapMs - performance.now()));
      const site = siteOf(this.start);
      const options = { ...spec, site, timeoutMs: this.#timeoutMs, allowPrivate: siteOf(url) === site };
      const response = await this.#http.get(url, options).finally(() => {
        this.#lastAt = performance.now();
      });
      if (!isRedirect(response.status)) return { ...response, url };
      const next = redirectTarget(url, response, redirectsLeft);
      if (typeof next !== "string") throw new FetchError(next);
      url = next;
    }
  }
}
