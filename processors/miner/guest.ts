import { setTimeout as sleep } from "node:timers/promises";
import { statusRefusal } from "../../connectors/http/faults.ts";
import { HTML, untypedRefusal } from "../../connectors/http/html.ts";
import { type Answer, type Http, HttpFault, type Wanted } from "../../connectors/http/http.ts";
import { isRedirect, MAX_REDIRECTS, redirectTarget } from "../../connectors/http/redirects.ts";
import { MAX_HOLD_MS, parseRobots, type RobotsRules, robotsUrl } from "../../connectors/http/robots.ts";
import { challengeIn } from "../../connectors/http/walls.ts";
import { ROBOTS } from "../../runtime/visitor/findings.ts";
import { UserError } from "../../schemas/errors.ts";
import { checkSeed, plainSeed, withoutCredentials } from "../../schemas/seed.ts";
import type { Settings } from "../../schemas/settings/index.ts";
import { originOf, siteOf } from "../../schemas/url.ts";
import { blockedHost } from "../../schemas/url-patterns.ts";
import { decodeHtml } from "./decode.ts";
import type { Source } from "./page.ts";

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

  async page(url: string): Promise<Source> {
    try {
      const answer = await this.#follow(url, HTML, (hop) => this.#obeyRobots(hop));
      const refusal = challengeIn(answer) ?? statusRefusal(answer.status) ?? untypedRefusal(answer);
      if (refusal) throw new HttpFault(refusal);
      return {
        url: answer.url,
        html: decodeHtml(answer.body, answer.headers["content-type"]),
        fetchedAt: answer.fetchedAt,
      };
    } catch (error) {
      throw error instanceof HttpFault ? new UserError(`Cannot get ${url} (${error.reason}): ${error.detail}`) : error;
    }
  }

  async #obeyRobots(url: string): Promise<void> {
    const origin = originOf(url);
    let rules = this.#rules.get(origin);
    if (!rules) {
      const { status, body } = await this.#follow(robotsUrl(origin), ROBOTS);
      if (status === 429 || status >= 500)
        throw new HttpFault({ reason: "robots-unreachable", detail: `HTTP ${status}` });
      rules = parseRobots(body.toString());
      this.#rules.set(origin, rules);
    }
    if (rules.crawlDelayMs > MAX_HOLD_MS) {
      const detail = `robots.txt asks for ${rules.crawlDelayMs / 1000} s between requests`;
      throw new HttpFault({ reason: "robots-disallowed", detail });
    }
    this.#gapMs = Math.max(this.#gapMs, rules.crawlDelayMs);
    if (!rules.allows(url)) throw new HttpFault({ reason: "robots-disallowed", detail: `robots.txt forbids ${url}` });
  }

  async #follow(
    first: string,
    wanted: Wanted,
    before?: (url: string) => Promise<void>,
  ): Promise<Answer & { url: string }> {
    for (let url = first, redirectsLeft = MAX_REDIRECTS; ; redirectsLeft--) {
      const blocked = blockedHost(this.#blocked, url);
      if (blocked) throw new HttpFault(blocked);
      await before?.(url);
      await sleep(Math.max(0, this.#lastAt + this.#gapMs - performance.now()));
      const site = siteOf(this.start);
      const options = { ...wanted, site, timeoutMs: this.#timeoutMs, allowPrivate: siteOf(url) === site };
      const answer = await this.#http.get(url, options).finally(() => {
        this.#lastAt = performance.now();
      });
      if (!isRedirect(answer.status)) return { ...answer, url };
      const next = redirectTarget(url, answer, redirectsLeft);
      if (typeof next !== "string") throw new HttpFault(next);
      url = next;
    }
  }
}
