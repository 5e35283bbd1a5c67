import { IN_MEMORY, openDatabase } from "../../connectors/sqlite.ts";
import { classifyRefusal, classifyResponse, outcomeRecords } from "../../fetching/outcomes.ts";
import { FRONTIER_VIEW } from "../../processors/frontier/fold/view.ts";
import { Scheduler } from "../../processors/frontier/processor.ts";
import { isCrawling, siteStatusOf } from "../../processors/frontier/status.ts";
import { crawlEvent } from "../../schemas/records/crawl.ts";
import { NOTHING_MINED } from "../../schemas/records/links.ts";
import { plainSeed } from "../../schemas/seed.ts";
import { DEFAULT_SETTINGS } from "../../schemas/settings/index.ts";
import { siteOf } from "../../schemas/url.ts";

export const START = Date.UTC(2027, 0, 1);

/**
 * The frontier against a made-up web, on a clock that jumps. `web` maps a URL to what it answers, or to a function of
 * the request that says so: `{links, next, images, posts}` for a page, `{status, headers}`, `{body}` for a robots.txt,
 * `{lists}` for a sitemap, `{fault}` for no answer and `{lost: true}` for a lease that is never heard of again. `ms` is how long it takes.
 */
export class Simulation {
  now = START;
  requests = [];
  rejections = [];
  room = () => Number.POSITIVE_INFINITY;
  #arrivals = [];
  #offset = 0;

  constructor(web, settings = {}) {
    this.web = web;
    this.settings = { ...DEFAULT_SETTINGS, rate: 0, sitemaps: false, ignoreOptOut: ["tdm-reserved"], ...settings };
    const database = openDatabase(IN_MEMORY);
    database.exec(FRONTIER_VIEW.tables);
    this.frontier = FRONTIER_VIEW.open(database);
    this.restart();
  }

  /** A new scheduler, as after a crash: whatever was in flight is lost. */
  restart() {
    this.#arrivals = [];
    this.scheduler = new Scheduler(this.frontier, () => this.settings, this.now);
    return this;
  }

  fold(event) {
    this.frontier.fold({ topic: "crawl-events", partition: 0, offset: this.#offset++, value: event });
    return this;
  }

  seed(url, limits = {}) {
    return this.fold(crawlEvent(siteOf(url), { seeded: { ...plainSeed(url), ...limits } }));
  }

  resume(site) {
    return this.fold(crawlEvent(site, { resumedAt: this.now }));
  }

  pass(over, site = "a.test") {
    return this.fold(crawlEvent(site, { pass: { over, at: this.now } }));
  }

  set(settings) {
    this.settings = { ...this.settings, ...settings };
    return this;
  }

  /** Runs until the crawl is over, or for a time. */
  run(forMs = Number.POSITIVE_INFINITY) {
    const end = this.now + forMs;
    for (let steps = 0; this.now < end; steps++) {
      if (steps > 200_000) throw new Error("The crawl does not end");
      const { outputs, again } = this.scheduler.tick(this.now, this.room);
      for (const request of [...outputs["page-requests"], ...outputs["image-requests"]]) this.#answer(request);
      this.#arrivals.push({ at: this.now, outputs });
      const before = this.#offset;
      this.#deliver();
      if (this.#offset > before) continue;
      if (!this.frontier.sites().some((site) => isCrawling(this.frontier, site, this.settings))) break;
      const next = Math.min(again, end, ...this.#arrivals.map(({ at }) => at));
      if (next === Number.POSITIVE_INFINITY) throw new Error("The crawl has work but will never look at it");
      this.now = Math.max(this.now, Math.ceil(next));
    }
    return this;
  }

  /** The URLs asked for, in order, without robots.txt. */
  fetched(kind = "page") {
    return this.requests.filter((request) => request.kind === kind).map(({ url }) => url);
  }

  timesAt(host) {
    return this.requests.filter(({ url }) => siteOf(url) === host).map(({ at }) => at - START);
  }

  reasons() {
    return Object.fromEntries(this.rejections.map(({ url, reason }) => [url, reason]));
  }

  standing(site = "a.test") {
    return siteStatusOf(this.frontier, this.frontier.site(this.frontier.siteId(site)), this.settings);
  }

  #deliver() {
    const due = this.#arrivals.filter(({ at }) => at <= this.now);
    this.#arrivals = this.#arrivals.filter(({ at }) => at > this.now);
    for (const { outputs } of due) {
      this.rejections.push(...(outputs.rejections ?? []));
      for (const event of outputs["crawl-events"] ?? []) this.fold(event);
    }
  }

  #answer(request) {
    const entry = this.web[request.url] ?? this.web[`${new URL(request.url).origin}/*`] ?? { status: 404 };
    const {
      status = 200,
      headers = {},
      body = "",
      ms = 10,
      fault,
      lost,
      lists,
      ...page
    } = typeof entry === "function" ? entry(request) : entry;
    const at = this.now + ms;
    this.requests.push({ ...request, at: this.now, endedAt: at });
    if (lost) return;
    const finding = fault
      ? classifyRefusal(request, { reason: fault, detail: fault })
      : (classifyResponse(request, { status, headers, body: Buffer.from(body), fetchedAt: at }) ?? {
          result: "fetched",
        });
    const { site, kind, subject, step } = request;
    if (lists)
      this.#arrivals.push({
        at,
        outputs: { "crawl-events": [crawlEvent(site, { listed: { kind, subject, step, urls: lists } })] },
      });
    const version = { etag: null, lastModified: null, digest: "" };
    this.#arrivals.push({ at, outputs: outcomeRecords(request, { ...finding, version, latencyMs: ms }, this.now, at) });
    if (finding.result !== "fetched" || request.kind !== "page") return;
    this.#arrivals.push({ at, outputs: { "crawl-events": [minedEvent(request.url, page)] } });
  }
}

export function minedEvent(
  url,
  { links = [], next = [], images = [], posts = 1, kind = "thread", replayed = false, ...rest },
) {
  const absolute = (reference) => reference && new URL(reference, url).href;
  const link = (nextPage) => (given) => {
    const { to, ...rest } = typeof given === "string" ? { to: given } : given;
    return { url: absolute(to), nextPage, target: "other", priority: 0, ...rest };
  };
  const image = (given) => ({ url: absolute([given].flat()[0]), fallbackUrl: absolute([given].flat()[1] ?? null) });
  const found = { links: [...links.map(link(false)), ...next.map(link(true))], images: images.map(image) };
  return crawlEvent(siteOf(url), {
    mined: { ...NOTHING_MINED, url, pageKind: kind, keptPosts: posts, replayed, ...found, ...rest },
  });
}

export const A = (path = "/") => `http://a.test${path}`;

/** A home page that links to `count` plain pages. */
export function star(count, origin = "http://a.test", page = {}) {
  const paths = Array.from({ length: count }, (_, at) => `/${at + 1}`);
  return Object.fromEntries([[`${origin}/`, { links: paths }], ...paths.map((path) => [origin + path, page])]);
}

export const redirect = (location) => ({ status: 301, headers: { location } });

export const gapsOf = (times) => times.slice(1).map((time, at) => time - times[at]);
