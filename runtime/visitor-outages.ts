import { setTimeout as sleep } from "node:timers/promises";
import { Outage } from "../schemas/errors.ts";
import { unlessAborted } from "./visitor-stopping.ts";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 3000;

/** Holds on to answers that cannot be stored yet, and keeps new requests from leaving meanwhile. */
export class Outages {
  readonly #held = new Set<Promise<unknown>>();
  readonly #report: (outage: Outage) => void;

  constructor(report: (outage: Outage) => void) {
    this.#report = report;
  }

  get ongoing(): boolean {
    return this.#held.size > 0;
  }

  async over(stopping: AbortSignal): Promise<void> {
    while (this.ongoing) await unlessAborted(Promise.allSettled(this.#held), stopping);
  }

  /** Calls `store` until it throws no `Outage`. */
  async waitOut<T>(store: () => Promise<T>, stopping: AbortSignal): Promise<T> {
    try {
      return await store();
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      if (!this.ongoing) this.#report(error);
    }
    const stored = persist(store, stopping).finally(() => this.#held.delete(stored));
    this.#held.add(stored);
    return stored;
  }
}

async function persist<T>(store: () => Promise<T>, stopping: AbortSignal): Promise<T> {
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
    await sleep(pauseMs, undefined, { signal: stopping });
    try {
      return await store();
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
    }
  }
}
