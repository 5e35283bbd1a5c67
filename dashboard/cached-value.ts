import { setTimeout as sleep } from "node:timers/promises";

/** A value stays fresh for this many times as long as it took to compute, which keeps its thread mostly idle. */
const COOLDOWN_FACTOR = 4;
const MIN_COOLDOWN_MS = 500;
/** A caller waits this long for a newer value, then takes the last one. */
const MAX_WAIT_MS = 300;

/** Caches a slow computation. It is repeated only when the value is requested and `version` has changed. */
export class CachedValue<T> {
  readonly #compute: () => Promise<T>;
  readonly #version: () => Promise<unknown>;
  #last: { value: T; version: unknown; freshUntil: number } | null = null;
  #computing: Promise<T> | null = null;

  constructor(compute: () => Promise<T>, version: () => Promise<unknown>) {
    this.#compute = compute;
    this.#version = version;
  }

  async get(): Promise<T> {
    const last = this.#last;
    if (!last) return this.#recompute();
    if (Date.now() < last.freshUntil || (await this.#version()) === last.version) return last.value;
    return Promise.race([this.#recompute(), sleep(MAX_WAIT_MS, last.value)]);
  }

  /** Resolves once `get` reflects everything that came before this call. */
  async refresh(): Promise<void> {
    await this.#computing;
    await this.#recompute();
  }

  #recompute(): Promise<T> {
    this.#computing ??= (async () => {
      const [began, version] = [Date.now(), await this.#version()];
      const value = await this.#compute();
      // The first run also folds the log, so its time says nothing about later runs.
      const cost = this.#last ? Date.now() - began : 0;
      this.#last = { value, version, freshUntil: Date.now() + Math.max(MIN_COOLDOWN_MS, cost * COOLDOWN_FACTOR) };
      return value;
    })().finally(() => {
      this.#computing = null;
    });
    return this.#computing;
  }
}
