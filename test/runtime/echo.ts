import { crawlEvent } from "../../schemas/records/crawl.ts";
import { plainSeed } from "../../schemas/seed.ts";

/** A stage that turns each seed into an event named after it. */
export const ECHO = { name: "echo", inputs: ["seeds"], outputs: ["rejections", "crawl-events"] };

export const seeds = (...names) => ({ seeds: names.map(plainSeed) });

/** `before` sees each batch's names first, and may wait or throw. */
export const echo = (before = () => {}, options = {}) => ({
  concurrency: 4,
  async process(deliveries, stopping) {
    const names = deliveries.map(({ value }) => value.url);
    await before(names, stopping, deliveries);
    return { "crawl-events": names.map((name) => crawlEvent(name, {})) };
  },
  ...options,
});

export const echoed = async (runtime) => (await runtime.read("crawl-events")).map(({ site }) => site).sort();

export const untilAborted = (signal) => new Promise((_, reject) => signal.addEventListener("abort", reject));

export const SOON = { timeout: 30_000 };
