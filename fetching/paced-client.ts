import { Condition } from "../runtime/async.ts";
import type { OutageRetrier } from "../runtime/outage-retry.ts";

/** Holds on to answers that cannot be stored yet, so that no new request leaves meanwhile. */
export class Outages {
  readonly #outages: OutageRetrier;
  readonly #held = new Set<object>();
  readonly #released = new Condition();

  constructor(outages: OutageRetrier) {
    this.#outages = outages;
  }

  get ongoing(): boolean {
    return this.#held.size > 0;
  }

  async over(stopping: AbortSignal): Promise<void> {
    while (this.ongoing && !stopping.aborted) await this.#released.wait(stopping);
  }

  /** Calls `store` until it throws no `Outage`. */
  async retry<T>(store: () => Promise<T>, stopping: AbortSignal): Promise<T> {
    const response = {};
    try {
      return await this.#outages.retry(store, stopping, () => this.#held.add(response));
    } finally {
      if (this.#held.delete(response)) this.#released.notifyAll();
    }
  }
}
