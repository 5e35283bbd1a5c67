import type { Patience } from "../patience.ts";
import { Bell } from "../signals.ts";

/** Holds on to answers that cannot be stored yet, so that no new request leaves meanwhile. */
export class Outages {
  readonly #patience: Patience;
  readonly #held = new Set<object>();
  readonly #released = new Bell();

  constructor(patience: Patience) {
    this.#patience = patience;
  }

  get ongoing(): boolean {
    return this.#held.size > 0;
  }

  async over(stopping: AbortSignal): Promise<void> {
    while (this.ongoing && !stopping.aborted) await this.#released.wait(stopping);
  }

  /** Calls `store` until it throws no `Outage`. */
  async waitOut<T>(store: () => Promise<T>, stopping: AbortSignal): Promise<T> {
    const answer = {};
    try {
      return await this.#patience.waitOut(store, stopping, () => this.#held.add(answer));
    } finally {
      if (this.#held.delete(answer)) this.#released.ring();
    }
  }
}
