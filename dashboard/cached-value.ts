import { setTimeout as sleep } from "node:timers/promises";

/** A count that takes this many times its own cost to fall due again leaves most of its thread idle. */
const REST_FACTOR = 4;
const LEAST_REST_MS = 500;
/** A caller waits this long for a newer value, then takes the last one. */
const PATIENCE_MS = 300;

/** The last result of a slow count, made again only when someone asks and `stamp` has changed. */
export class CachedValue<T> {
  readonly #count: () => Promise<T>;
  readonly #stamp: () => Promise<unknown>;
  #last: { value: T; stamp: unknown; restUntil: number } | null = null;
  #counting: Promise<T> | null = null;

  constructor(count: () => Promise<T>, stamp: () => Promise<unknown>) {
    this.#count = count;
    this.#stamp = stamp;
  }

  async get(): Promise<T> {
    const last = this.#last;
    if (!last) return this.#recount();
    if (Date.now() < last.restUntil || (await this.#stamp()) === last.stamp) return last.value;
    return Promise.race([this.#recount(), sleep(PATIENCE_MS, last.value)]);
  }

  /** Resolves once `get` reflects everything that came before this call. */
  async refresh(): Promise<void> {
    await this.#counting;
    await this.#recount();
  }

  #recount(): Promise<T> {
    this.#counting ??= (async () => {
      const [began, stamp] = [Date.now(), await this.#stamp()];
      const value = await this.#count();
      // The first count also folds the log, which later ones will not have to.
      const cost = this.#last ? Date.now() - began : 0;
      this.#last = { value, stamp, restUntil: Date.now() + Math.max(LEAST_REST_MS, cost * REST_FACTOR) };
      return value;
    })().finally(() => {
      this.#counting = null;
    });
    return this.#counting;
  }
}
