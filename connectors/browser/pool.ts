// Renders pages in one shared browser, started on first use and closed when idle. Its memory grows with use, so it is
// replaced after `PAGES_PER_BROWSER` pages. The caller limits how many pages render at once.
import type { Browser } from "playwright-core";
import { firstLineOf } from "../../schemas/errors.ts";
import { FetchError } from "../http/http.ts";
import { findChromium, INSTALL_HINT, launchChromium, noChromium } from "./chromium.ts";
import type { Rendered, Renderer, RenderJob } from "./renderer.ts";
import { renderIn } from "./tab.ts";

const PAGES_PER_BROWSER = 200;
const IDLE_MS = 60_000;

interface Instance {
  browser: Promise<Browser>;
  pagesStarted: number;
  pagesOpen: number;
}

export class BrowserPool implements Renderer {
  readonly #executable: string | null;
  readonly #warn: (message: string) => void;
  readonly #launch: typeof launchChromium;
  readonly #all = new Set<Instance>();
  #current: Instance | null = null;
  #available: Promise<boolean> | undefined;
  #idle: NodeJS.Timeout | undefined;

  constructor(executable: string | null, warn: (message: string) => void, launch = launchChromium) {
    this.#executable = executable;
    this.#warn = warn;
    this.#launch = launch;
  }

  isAvailable(): Promise<boolean> {
    this.#available ??= this.#instance().browser.then(
      () => true,
      (error: unknown) => {
        this.#warn(`Pages that need JavaScript are left unrendered: ${firstLineOf(error)}. ${INSTALL_HINT}.`);
        return false;
      },
    );
    return this.#available;
  }

  async render(job: RenderJob): Promise<Rendered> {
    clearTimeout(this.#idle);
    const instance = this.#instance();
    instance.pagesOpen++;
    if (++instance.pagesStarted >= PAGES_PER_BROWSER) this.#current = null;
    const failed = (error: unknown): FetchError =>
      new FetchError({ reason: "render-failed", detail: firstLineOf(error) });
    try {
      const browser = await instance.browser.catch((error: unknown) => Promise.reject(failed(error)));
      return await renderIn(browser, job, failed);
    } finally {
      instance.pagesOpen--;
      if (instance.pagesOpen === 0 && instance !== this.#current) await this.#end(instance);
      else if (instance.pagesOpen === 0) this.#idle = setTimeout(() => this.#end(instance), IDLE_MS).unref();
    }
  }

  async close(): Promise<void> {
    clearTimeout(this.#idle);
    await Promise.all([...this.#all].map((instance) => this.#end(instance)));
  }

  #instance(): Instance {
    if (this.#current) return this.#current;
    const program = findChromium(this.#executable);
    const instance = {
      browser: program ? this.#launch(program) : Promise.reject(noChromium(this.#executable)),
      pagesStarted: 0,
      pagesOpen: 0,
    };
    const forget = (): void => {
      this.#all.delete(instance);
      if (this.#current === instance) this.#current = null;
    };
    instance.browser.then((browser) => browser.on("disconnected", forget), forget);
    this.#all.add(instance);
    this.#current = instance;
    return instance;
  }

  async #end(instance: Instance): Promise<void> {
    if (this.#current === instance) this.#current = null;
    await instance.browser.then((browser) => browser.close()).catch(() => {});
  }
}
