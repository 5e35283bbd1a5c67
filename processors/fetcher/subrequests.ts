import { LRUCache } from "lru-cache";
import type { Asked, Resource } from "../../connectors/browser/renderer.ts";
import { MAX_PAGE_BYTES } from "../../connectors/http/html.ts";
import { type Answer, HttpFault, type Wanted } from "../../connectors/http/http.ts";
import { isRedirect, redirectTarget } from "../../connectors/http/redirects.ts";
import { parseRobots, type RobotsRules, robotsUrl } from "../../connectors/http/robots.ts";
import type { Finding } from "../../runtime/visitor/accounts.ts";
import { judgeAnswer, judgeRefusal, ROBOTS } from "../../runtime/visitor/findings.ts";
import type { Visitor } from "../../runtime/visitor.ts";
import type { Request } from "../../schemas/records/crawl.ts";
import type { Settings } from "../../schemas/settings/index.ts";
import { cleanUrl, originOf, siteOf } from "../../schemas/url.ts";
import { patternIn } from "../../schemas/url-patterns.ts";

const MAX_REDIRECTS = 5;
const REMEMBER_MS = 3_600_000;
const SCRIPT_CACHE_BYTES = 64 * 1024 * 1024;

/** The browser's own, or gleaner's to set. The rest, such as an API key that a script adds, go along. */
const UNSENT = /^(user-agent|accept-encoding|cookie|host|connection|content-length|sec-.*|if-.*|range)$/;
const RETURNED = /^(content-type|access-control-.*|link|x-.*)$/;

/** The site could not serve a part of its page, which is then no more complete than if it had not been served. */
export class Unserved extends Error {
  readonly finding: Finding;

  constructor(finding: Finding) {
    super(finding.detail ?? "");
    this.finding = finding;
  }
}

/** Makes the requests of pages in the browser, under the same robots.txt, pace and address guard as any other. */
export class Subrequests {
  readonly #visitor: Visitor;
  readonly #settings: () => Settings;
  readonly #rules = new LRUCache<string, Promise<RobotsRules | null>>({ max: 1000, ttl: REMEMBER_MS });
  readonly #scripts = new LRUCache<string, Resource>({ maxSize: SCRIPT_CACHE_BYTES, ttl: REMEMBER_MS });

  constructor(visitor: Visitor, settings: () => Settings) {
    this.#visitor = visitor;
    this.#settings = settings;
  }

  async fetch(lease: Request, asked: Asked, signal: AbortSignal): Promise<Resource | null> {
    const key = `${lease.site} ${asked.url}`;
    const cached = this.#scripts.get(key);
    if (cached) return cached;
    let url = cleanUrl(asked.url) && asked.url;
    for (let left = MAX_REDIRECTS; url && !patternIn(this.#settings().exclude, url); left--) {
      const rules = await this.#rulesOf(lease, originOf(url), signal);
      if (!rules?.allows(url)) return null;
      const sent = siteOf(url) === siteOf(asked.url) ? Object.entries(asked.headers) : [];
      const headers = Object.fromEntries(sent.filter(([name]) => !UNSENT.test(name)));
      const wanted = { accept: "*/*", maxBytes: MAX_PAGE_BYTES, headers };
      const answer = await this.#get(lease, url, wanted, rules.crawlDelayMs, signal);
      if (!answer) return null;
      if (!isRedirect(answer.status)) {
        const returned = Object.entries(answer.headers).filter(([name]) => RETURNED.test(name));
        const resource = { status: answer.status, headers: Object.fromEntries(returned), body: answer.body };
        if (asked.isScript && answer.status === 200)
          this.#scripts.set(key, resource, { size: answer.body.length + 500 });
        return resource;
      }
      const next = redirectTarget(url, answer, left);
      url = typeof next === "string" ? next : null;
    }
    return null;
  }

  /** Null for a robots.txt that cannot be read, which may forbid anything. */
  #rulesOf(lease: Request, origin: string, signal: AbortSignal): Promise<RobotsRules | null> {
    const read = async (): Promise<RobotsRules | null> => {
      for (let url: string | null = robotsUrl(origin), left = MAX_REDIRECTS; url; left--) {
        const answer = await this.#get(lease, url, ROBOTS, 0, signal);
        const finding: Finding | null =
          answer && judgeAnswer({ ...lease, kind: "robots", url, redirectsLeft: left }, answer);
        if (finding?.result === "fetched") return parseRobots(finding.robotsTxt ?? "");
        url = finding?.location ?? null;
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
    wanted: Wanted,
    delayMs: number,
    signal: AbortSignal,
  ): Promise<Answer | null> {
    const isOwn = siteOf(url) === lease.site;
    const reply = await this.#visitor.getAlongside(
      { ...lease, url, gapMs: Math.max(lease.gapMs, delayMs) },
      wanted,
      signal,
    );
    if (isOwn && reply) {
      const part = { ...lease, url, version: null, revisit: false };
      const finding = reply instanceof HttpFault ? judgeRefusal(part, reply) : judgeAnswer(part, reply);
      if (finding?.result === "retry" || finding?.result === "failed") throw new Unserved(finding);
    }
    return reply instanceof HttpFault ? null : reply;
  }
}
