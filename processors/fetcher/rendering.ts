import { LRUCache } from "lru-cache";
import type { Renderer, Resource, Subrequest } from "../../connectors/browser/renderer.ts";
import { tooLarge } from "../../connectors/http/errors.ts";
import { MAX_PAGE_BYTES } from "../../connectors/http/html.ts";
import type { HttpResponse } from "../../connectors/http/http.ts";
import { FetchError, type RequestSpec, userAgent } from "../../connectors/http/http.ts";
import { isRedirect, redirectTarget } from "../../connectors/http/redirects.ts";
import { parseRobots, type RobotsRules, robotsUrl } from "../../connectors/http/robots.ts";
import { classifyRedirect, classifyRefusal, classifyResponse, ROBOTS } from "../../fetching/classify.ts";
import type { LeaseFetcher } from "../../fetching/lease-fetcher.ts";
import type { FetchResult } from "../../fetching/outcomes.ts";
import type { Request } from "../../schemas/records/crawl.ts";
import type { Settings } from "../../schemas/settings/index.ts";
import { cleanUrl, originOf, siteOf } from "../../schemas/url.ts";
import { patternIn } from "../../schemas/url-patterns.ts";

export interface RenderNeeds {
  renderer: Renderer;
  subrequests: Subrequests;
  settings(): Settings;
  /** A page's bytes as text, the way the miner reads them. */
  decode(body: Buffer, contentType: string | undefined): string;
}

/** The answer with the document that its scripts make of it, or what happened instead. */
export async function rendered(
  { renderer, subrequests, settings, decode }: RenderNeeds,
  request: Request,
  response: HttpResponse,
  signal: AbortSignal,
): Promise<HttpResponse | FetchResult> {
  const { contact, recipes } = settings();
  try {
    const page = await renderer.render({
      url: request.url,
      html: decode(response.body, response.headers["content-type"]),
      userAgent: userAgent(contact),
      waitFor: recipes[request.site]?.wait,
      fetch: (asked, over) => subrequests.fetch(request, asked, over),
      signal,
    });
    if ("location" in page) return classifyRedirect(request, { ...response, headers: { location: page.location } });
    const body = Buffer.from(page.html);
    if (body.length > MAX_PAGE_BYTES) throw tooLarge(MAX_PAGE_BYTES, "once rendered");
    const headers = { ...response.headers, "content-type": "text/html; charset=utf-8" };
    return { ...response, headers, body, received: { bytes: body, encoding: null } };
  } catch (error) {
    if (error instanceof Unserved) return error.result;
    throw error;
  }
}

const MAX_REDIRECTS = 5;
const REMEMBER_MS = 3_600_000;
const SCRIPT_CACHE_BYTES = 64 * 1024 * 1024;

/** The browser's own, or gleaner's to set. The rest, such as an API key that a script adds, go along. */
const UNSENT = /^(user-agent|accept-encoding|cookie|host|connection|content-length|sec-.*|if-.*|range)$/;
const RETURNED = /^(content-type|access-control-.*|link|x-.*)$/;

/** The site could not serve a part of its page, which is then no more complete than if it had not been served. */
export class Unserved extends Error {
  readonly result: FetchResult;

  constructor(result: FetchResult) {
    super(result.detail ?? "");
    this.result = result;
  }
}

/** Makes the requests of pages in the browser, under the same robots.txt, pace and address guard as any other. */
export class Subrequests {
  readonly #leaseFetcher: LeaseFetcher;
  readonly #settings: () => Settings;
  readonly #rules = new LRUCache<string, Promise<RobotsRules | null>>({ max: 1000, ttl: REMEMBER_MS });
  readonly #scripts = new LRUCache<string, Resource>({ maxSize: SCRIPT_CACHE_BYTES, ttl: REMEMBER_MS });

  constructor(leaseFetcher: LeaseFetcher, settings: () => Settings) {
    this.#leaseFetcher = leaseFetcher;
    this.#settings = settings;
  }

  async fetch(lease: Request, asked: Subrequest, signal: AbortSignal): Promise<Resource | null> {
    const key = `${lease.site} ${asked.url}`;
    const cached = this.#scripts.get(key);
    if (cached) return cached;
    let url = cleanUrl(asked.url) && asked.url;
    for (let left = MAX_REDIRECTS; url && !patternIn(this.#settings().exclude, url); left--) {
      const rules = await this.#rulesOf(lease, originOf(url), signal);
      if (!rules?.allows(url)) return null;
      const sent = siteOf(url) === siteOf(asked.url) ? Object.entries(asked.headers) : [];
      const headers = Object.fromEntries(sent.filter(([name]) => !UNSENT.test(name)));
      const spec = { accept: "*/*", maxBytes: MAX_PAGE_BYTES, headers };
      const response = await this.#get(lease, url, spec, rules.crawlDelayMs, signal);
      if (!response) return null;
      if (!isRedirect(response.status)) {
        const returned = Object.entries(response.headers).filter(([name]) => RETURNED.test(name));
        const resource = { status: response.status, headers: Object.fromEntries(returned), body: response.body };
        if (asked.isScript && response.status === 200)
          this.#scripts.set(key, resource, { size: response.body.length + 500 });
        return resource;
      }
      const next = redirectTarget(url, response, left);
      url = typeof next === "string" ? next : null;
    }
    return null;
  }

  /** Null for a robots.txt that cannot be read, which may forbid anything. */
  #rulesOf(lease: Request, origin: string, signal: AbortSignal): Promise<RobotsRules | null> {
    const read = async (): Promise<RobotsRules | null> => {
      for (let url: string | null = robotsUrl(origin), left = MAX_REDIRECTS; url; left--) {
        const response = await this.#get(lease, url, ROBOTS, 0, signal);
        const result: FetchResult | null =
          response && classifyResponse({ ...lease, kind: "robots", url, redirectsLeft: left }, response);
        if (result?.result === "fetched") return parseRobots(result.robotsTxt ?? "");
        url = result?.location ?? null;
      }
      return null;
    };
    const key = `${lease.site} ${origin}`;
    const rules = this.#rules.get(key) ?? read();
    if (!this.#rules.has(key)) this.#rules.set(key, rules);
    // One that was cut short, or that the site's own host failed to serve, is asked for again by the next page.
    rules.then(
      () => signal.aborted && this.#rules.delete(key),
      () => this.#rules.delete(key),
    );
    return rules;
  }

  async #get(
    lease: Request,
    url: string,
    spec: RequestSpec,
    delayMs: number,
    signal: AbortSignal,
  ): Promise<HttpResponse | null> {
    const isOwn = siteOf(url) === lease.site;
    const reply = await this.#leaseFetcher.getAlongside(
      { ...lease, url, gapMs: Math.max(lease.gapMs, delayMs) },
      spec,
      signal,
    );
    if (isOwn && reply) {
      const part = { ...lease, url, version: null, revisit: false };
      const result = reply instanceof FetchError ? classifyRefusal(part, reply) : classifyResponse(part, reply);
      if (result?.result === "retry" || result?.result === "failed") throw new Unserved(result);
    }
    return reply instanceof FetchError ? null : reply;
  }
}
