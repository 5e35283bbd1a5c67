import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page, Route } from "playwright-core";
import { MAX_RENDER_MS, type Rendered, type RenderJob } from "./renderer.ts";

/** Tall, so that what loads when it scrolls into view does. */
const VIEWPORT = { width: 1280, height: 8000 };
const MOST_REQUESTS = 200;
const MOST_IMAGES = 1000;
const POLL_MS = 100;
/** A page is complete when it has asked for nothing, and shown nothing more, for this long. */
const QUIET_MS = 500;
/** One that still shows next to nothing gets longer, and so does one that lacks the selector of its recipe. */
const EMPTY_QUIET_MS = 3000;
const SELECTOR_QUIET_MS = 15_000;
const FEW_CHARACTERS = 100;
/** A clock or a carousel never stops, so a change of text counts only this long after the last answer. */
const RESTLESS_MS = 5000;

/** These are answered on the spot, since an error would make pages swap their images or give up on their styles. */
const STAND_INS: Record<string, { contentType: string; body: string }> = {
  image: { contentType: "image/svg+xml", body: '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300"/>' },
  stylesheet: { contentType: "text/css", body: "" },
};
const FETCHED = ["script", "xhr", "fetch"];

/** One page in a context of its own, so that nothing of one site reaches the next. */
export async function renderIn(browser: Browser, job: RenderJob, failed: (error: unknown) => Error): Promise<Rendered> {
  const over = new AbortController();
  const opening = browser.newContext({
    userAgent: job.userAgent,
    viewport: VIEWPORT,
    serviceWorkers: "block",
    acceptDownloads: false,
  });
  const stop = (): void => over.abort(job.signal.reason);
  const timer = setTimeout(() => over.abort(failed(`not complete in ${MAX_RENDER_MS / 1000} s`)), MAX_RENDER_MS);
  job.signal.addEventListener("abort", stop);
  try {
    return await new Promise<Rendered>((resolve, reject) => {
      over.signal.addEventListener("abort", () => reject(over.signal.reason));
      opening
        .then(async (context) => {
          const tab = new Tab(await context.newPage(), job, over, (location) => resolve({ location }));
          await context.route("**", (route) => tab.answer(route).catch(() => {}));
          return { html: await tab.complete() };
        })
        .then(resolve, (error: unknown) => reject(failed(error)));
    });
  } finally {
    clearTimeout(timer);
    job.signal.removeEventListener("abort", stop);
    over.abort();
    await opening.then((context) => context.close()).catch(() => {});
  }
}

class Tab {
  readonly #page: Page;
  readonly #job: RenderJob;
  readonly #over: AbortController;
  readonly #leave: (location: string) => void;
  readonly #images = new Set<string>();
  readonly #asked = new Set<string>();
  #opened = false;
  #requests = 0;
  #awaited = 0;
  #answeredAt = 0;

  constructor(page: Page, job: RenderJob, over: AbortController, leave: (location: string) => void) {
    this.#page = page;
    this.#job = job;
    this.#over = over;
    this.#leave = leave;
  }

  async answer(route: Route): Promise<void> {
    const request = route.request();
    const [url, type] = [request.url(), request.resourceType()];
    const isGet = request.method() === "GET";
    if (request.isNavigationRequest() && request.frame() === this.#page.mainFrame()) {
      const isFirst = !this.#opened;
      this.#opened = true;
      if (isFirst) return route.fulfill({ contentType: "text/html; charset=utf-8", body: this.#job.html });
      if (isGet && url !== this.#job.url) this.#leave(url);
    }
    if (type === "image" && this.#images.size < MOST_IMAGES) this.#images.add(url);
    if (STAND_INS[type]) return route.fulfill({ ...STAND_INS[type], headers: { "access-control-allow-origin": "*" } });
    if (!isGet || !FETCHED.includes(type) || ++this.#requests > MOST_REQUESTS) return route.abort("aborted");

    // A page that polls, with or without a timestamp, is not waited for again.
    const undated = url.replace(/\d{10,}/g, "");
    const isAwaited = !this.#asked.has(undated);
    this.#asked.add(undated);
    this.#awaited += +isAwaited;
    const resource = await this.#job
      .fetch({ url, headers: request.headers(), isScript: type === "script" }, this.#over.signal)
      .catch((error: unknown) => this.#over.abort(error));
    this.#awaited -= +isAwaited;
    if (isAwaited) this.#answeredAt = performance.now();
    if (!resource) return route.abort("failed");
    // Playwright would allow every origin to read an answer that names none.
    return route.fulfill({ ...resource, headers: { "access-control-allow-origin": "none", ...resource.headers } });
  }

  async complete(): Promise<string> {
    const { waitFor } = this.#job;
    await this.#page.goto(this.#job.url, { waitUntil: "domcontentloaded", timeout: 0 });
    this.#answeredAt = performance.now();
    for (let shown = -1, changedAt = 0; ; await sleep(POLL_MS, null, { signal: this.#over.signal })) {
      const size = await this.#page.evaluate<number>("document.body?.innerText.length ?? 0");
      const lacksSelector = waitFor !== undefined && (await this.#page.locator(`css=${waitFor}`).count()) === 0;
      if (size !== shown) changedAt = Math.min(performance.now(), this.#answeredAt + RESTLESS_MS);
      shown = size;
      const quietMs = lacksSelector ? SELECTOR_QUIET_MS : !waitFor && size < FEW_CHARACTERS ? EMPTY_QUIET_MS : QUIET_MS;
      if (this.#awaited === 0 && performance.now() - Math.max(changedAt, this.#answeredAt) >= quietMs) break;
    }
    const html = await this.#page.content();
    // An image that only a script or a style names leaves no tag, and `--images all` looks in scripts.
    const unnamed = [...this.#images].filter((url) => !html.includes(url.slice(url.lastIndexOf("/") + 1)));
    const list = JSON.stringify(unnamed).replaceAll("<", "\\u003c");
    return unnamed.length > 0 ? `${html}<script type="application/json" data-requested-images>${list}</script>` : html;
  }
}
