// The one loop that follows redirects under robots.txt, for requests that the frontier does not schedule: those of a
// page in the browser, and those of `mine` and `learn`. It reads robots.txt by the same rules as a crawl (outcomes.ts).
import { LRUCache } from "lru-cache";
import { challengeIn } from "../connectors/http/challenges.ts";
import { FetchError, type HttpResponse, type RequestSpec } from "../connectors/http/http.ts";
import { parseRobots, type RobotsRules, robotsUrl } from "../connectors/http/robots.ts";
import { isRedirect, MAX_REDIRECTS, redirectTarget } from "../connectors/http/status.ts";
import { originOf } from "../schemas/url.ts";
import { robotsRefusal, robotsTextOf } from "./outcomes.ts";
import { ROBOTS } from "./request-kinds.ts";

const ROBOTS_TTL_MS = 3_600_000;

export interface PoliteRequest {
  /** The site on whose behalf it is made. Each has its own cache of robots.txt, since access may differ. */
  site: string;
  /** Called for each hop, before robots.txt is asked. It may throw a `FetchError` to refuse the URL. */
  specFor(url: string): RequestSpec;
  /** Sends one request, at least `crawlDelayMs` after the last one to that host. */
  send(url: string, spec: RequestSpec, crawlDelayMs: number): Promise<HttpResponse>;
}

type Followed = HttpResponse & { url: string };

export class PoliteClient {
  readonly #robots = new LRUCache<string, Promise<RobotsRules>>({ max: 1000, ttl: ROBOTS_TTL_MS });

  /** The response at the end of the redirects, whatever its status. Throws a `FetchError` if there is none. */
  get(first: string, request: PoliteRequest): Promise<Followed> {
    return followRedirects(first, async (url) => {
      const [spec, robots] = [request.specFor(url), robotsUrl(originOf(url))];
      const rules = await this.#rulesAt(robots, request);
      const refusal = robotsRefusal(rules, robots, url);
      if (refusal) throw new FetchError(refusal);
      return request.send(url, spec, rules.crawlDelayMs);
    });
  }

  #rulesAt(robots: string, { site, send }: PoliteRequest): Promise<RobotsRules> {
    const key = `${site} ${robots}`;
    const cached = this.#robots.get(key);
    if (cached) return cached;
    const rules = readRobots(robots, send).then(parseRobots);
    this.#robots.set(key, rules);
    // A robots.txt that cannot be read may forbid anything, so that is remembered. An interrupted read is not.
    rules.catch((error: unknown) => error instanceof FetchError || this.#robots.delete(key));
    return rules;
  }
}

async function readRobots(robots: string, send: PoliteRequest["send"]): Promise<string> {
  try {
    const response = await followRedirects(robots, (url) => send(url, ROBOTS, 0));
    const [challenge, text] = [challengeIn(response), robotsTextOf(response)];
    if (!challenge && text !== null) return text;
    throw new FetchError(challenge ?? { reason: "robots-unreachable", detail: `HTTP ${response.status}` });
  } catch (error) {
    if (error instanceof FetchError && error.reason === "bad-redirect") return "";
    throw error;
  }
}

async function followRedirects(first: string, get: (url: string) => Promise<HttpResponse>): Promise<Followed> {
  for (let url = first, redirectsLeft = MAX_REDIRECTS; ; redirectsLeft--) {
    const response = await get(url);
    if (!isRedirect(response.status)) return { ...response, url };
    const next = redirectTarget(url, response, redirectsLeft);
    if (typeof next !== "string") throw new FetchError(next);
    url = next;
  }
}
