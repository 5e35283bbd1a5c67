import type { Browser } from "playwright-core";
import { firstLineOf } from "../../schemas/errors.ts";
import { FetchError } from "../http/http.ts";
import { findChromium, HOW_TO_GET_ONE, launchChromium, noChromium } from "./chromium.ts";
import type { Rendered, Renderer, RenderJob } from "./renderer.ts";
import { renderIn } from "./tab.ts";

/** A browser grows with use, so it is replaced after this many pages, and closed when it has had none for a while. */
const PAGES_PER_BROWSER = 200;
const IDLE_MS = 60_000;

interface Running {
  browser: Promise<Browser>;
  begun: number;
  open: number;
}

/** Keeps one browser warm from the first page that needs it. The caller bounds how many pages it renders at once. */
export class BrowserPool implements Renderer {
  readonly #given: string | null;
  readonly #warn: (message: string) => void;
  readonly #launch: typeof launchChromium;
  readonly #all = new Set<Running>();
  #current: Running | null = null;
  #available: Promise<boolean> | undefined;
  #idle: NodeJS.Timeout | undefined;

  constructor(given: string | null, warn: (message: string) => void, launch = launchChromium) {
    this.#given = given;
    this.#warn = warn;
    this.#launch = launch;
  }

  isAvailable(): Promise<boolean> {
    this.#available ??= this.#running().browser.then(
      () => true,
      (error: unknown) => {
        this.#warn(`Pages that need JavaScript are left unrendered: ${firstLineOf(error)}. ${HOW_TO_GET_ONE}.`);
        return false;
      },
    );
    return this.#available;
  }

  async render(job: RenderJob): Promise<Rendered> {
    clearTimeout(this.#idle);
    const running = this.#running();
    running.open++;
    if (++running.begun >= PAGES_PER_BROWSER) this.#current = null;
    const failed = (error: unknown): FetchError =>
      new FetchError({ reason: "render-failed", detail: firstLineOf(error) });
    try {
      const browser = await running.browser.catch((error: unknown) => Promise.reject(failed(error)));
      return await renderIn(browser, job, failed);
    } finally {
      running.open--;
      if (running.open === 0 && running !== this.#current) await this.#end(running);
      else if (running.open === 0) this.#idle = setTimeout(() => this.#end(running), IDLE_MS).unref();
    }
  }

  async close(): Promise<void> {
    clearTimeout(this.#idle);
    await Promise.all([...this.#all].map((running) => this.#end(running)));
  }

  #running(): Running {
    if (this.#current) return this.#current;
    const program = findChromium(this.#given);
    const running = {
      browser: program ? this.#launch(program) : Promise.reject(noChromium(this.#given)),
      begun: 0,
      open: 0,
    };
    const forget = (): void => {
      this.#all.delete(running);
      if (this.#current === running) this.#current = null;
    };
    running.browser.then((browser) => browser.on("disconnected", forget), forget);
    this.#all.add(running);
    this.#current = running;
    return running;
  }

  async #end(running: Running): Promise<void> {
    if (this.#current === running) this.#current = null;
    await running.browser.then((browser) => browser.close()).catch(() => {});
  }
}
