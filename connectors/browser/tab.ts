import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page, Route } from "playwright-core";
import { MAX_RENDER_MS, type Rendered, type RenderJob } from "./renderer.ts";

/** Tall, so that lazy-loaded content loads without scrolling. */
const VIEWPORT = { width: 1280, height: 8000 };
const MAX_REQUESTS = 200;
const MAX_IMAGES = 1000;
const POLL_MS = 100;
/** A page is complete after this long with no request and no change of text. */
const QUIET_MS = 500;
/** Longer waits for a page that is still almost empty, or lacks its recipe's selector. */
const EMPTY_QUIET_MS = 3000;
const SELECTOR_QUIET_MS = 15_000;
const FEW_CHARACTERS = 100;
/** A clock or carousel changes for ever, so text changes count only this long after the last response. */
const TEXT_CHANGE_MS = 5000;

/** Stub responses. An error would make pages swap their images or give up on their styles. */
const STUBS: Record<string, { contentType: string; body: string }> = {
  image: { contentType: "image/svg+xml", body: '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300"/>' },
  stylesheet: { contentType: "text/css", body: "" },
};
const FETCHED = ["script", "xhr", "fetch"];

/** Renders a page in its own browser context, so that no state passes between sites. */
export async function renderIn(browser: Browser, job: RenderJob, failed: (error: unknown) => Error): Promise<Rendered> {
  const done = new AbortController();
  const opening = browser.newContext({
    userAgent: job.userAgent,
    viewport: VIEWPORT,
    serviceWorkers: "block",
    acceptDownloads: false,
  });
  const stop = (): void => done.abort(job.signal.reason);
  const timer = setTimeout(() => done.abort(failed(`not complete in ${MAX_RENDER_MS / 1000} s`)), MAX_RENDER_MS);
  job.signal.addEventListener("abort", stop);
  try {
    return await new Promise<Rendered>((resolve, reject) => {
      done.signal.addEventListener("abort", () => reject(done.signal.reason));
      opening
        .then(async (context) => {
          const tab = new Tab(await context.newPage(), job, done, (location) => resolve({ location }));
          await context.route("**", (route) => tab.handle(route).catch(() => {}));
          return { html: await tab.complete() };
        })
        .then(resolve, (error: unknown) => reject(failed(error)));
    });
  } finally {
    clearTimeout(timer);
    job.signal.removeEventListener("abort", stop);
    done.abort();
    await opening.then((context) => context.close()).catch(() => {});
  }
}

class Tab {
  readonly #page: Page;
  readonly #job: RenderJob;
  readonly #done: AbortController;
  readonly #onNavigate: (location: string) => void;
  readonly #images = new Set<string>();
  readonly #requested = new Set<string>();
  #opened = false;
  #requests = 0;
  #pending = 0;
  #respondedAt = 0;

  constructor(page: Page, job: RenderJob, done: AbortController, onNavigate: (location: string) => void) {
    this.#page = page;
    this.#job = job;
    this.#done = done;
    this.#onNavigate = onNavigate;
  }

  async handle(route: Route): Promise<void> {
    const request = route.request();
    const [url, type] = [request.url(), request.resourceType()];
    const isGet = request.method() === "GET";
    if (request.isNavigationRequest() && request.frame() === this.#page.mainFrame()) {
      const isFirst = !this.#opened;
      this.#opened = true;
      if (isFirst) return route.fulfill({ contentType: "text/html; charset=utf-8", body: this.#job.html });
      if (isGet && url !== this.#job.url) this.#onNavigate(url);
    }
    if (type === "image" && this.#images.size < MAX_IMAGES) this.#images.add(url);
    if (STUBS[type]) return route.fulfill({ ...STUBS[type], headers: { "access-control-allow-origin": "*" } });
    if (!isGet || !FETCHED.includes(type) || ++this.#requests > MAX_REQUESTS) return route.abort("aborted");

    // A page that polls, with or without a timestamp, is not waited for again.
    const undated = url.replace(/\d{10,}/g, "");
    const isAwaited = !this.#requested.has(undated);
    this.#requested.add(undated);
    this.#pending += +isAwaited;
    const resource = await this.#job
      .fetch({ url, headers: request.headers(), isScript: type === "script" }, this.#done.signal)
      .catch((error: unknown) => this.#done.abort(error));
    this.#pending -= +isAwaited;
    if (isAwaited) this.#respondedAt = performance.now();
    if (!resource) return route.abort("failed");
    // Playwright would allow every origin to read a response that names none.
    return route.fulfill({ ...resource, headers: { "access-control-allow-origin": "none", ...resource.headers } });
  }

  async complete(): Promise<string> {
    const { waitFor } = this.#job;
    await this.#page.goto(this.#job.url, { waitUntil: "domcontentloaded", timeout: 0 });
    this.#respondedAt = performance.now();
    for (let lastSize = -1, changedAt = 0; ; await sleep(POLL_MS, null, { signal: this.#done.signal })) {
      const size = await this.#page.evaluate<number>("document.body?.innerText.length ?? 0");
      const lacksSelector = waitFor !== undefined && (await this.#page.locator(`css=${waitFor}`).count()) === 0;
      if (size !== lastSize) changedAt = Math.min(performance.now(), this.#respondedAt + TEXT_CHANGE_MS);
      lastSize = size;
      const quietMs = lacksSelector ? SELECTOR_QUIET_MS : !waitFor && size < FEW_CHARACTERS ? EMPTY_QUIET_MS : QUIET_MS;
      if (this.#pending === 0 && performance.now() - Math.max(changedAt, this.#respondedAt) >= quietMs) break;
    }
    const html = await this.#page.content();
    // An image named only by a script or style has no tag. List those in a script, where `--images all` looks.
    const unnamed = [...this.#images].filter((url) => !html.includes(url.slice(url.lastIndexOf("/") + 1)));
    const list = JSON.stringify(unnamed).replaceAll("<", "\\u003c");
    return unnamed.length > 0 ? `${html}<script type="application/json" data-requested-images>${list}</script>` : html;
  }
}
