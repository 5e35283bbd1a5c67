// Waiting and cancellation, built on `AbortSignal`.
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

/** Sleeps, and returns false at once if the signal aborts. */
export function delay(ms: number, signal: AbortSignal): Promise<boolean> {
  return sleep(ms, true, { signal }).catch(() => false);
}

/** Every record in flight may listen to one signal. The limit is not 0, on which Node 20's `fetch` throws. */
export function allowManyListeners(...signals: AbortSignal[]): void {
  setMaxListeners(Number.POSITIVE_INFINITY, ...signals);
}

/** Runs `work` with a controller that also aborts when any of the signals does, and unhooks it afterwards. */
export async function withScope<T>(signals: AbortSignal[], work: (scope: AbortController) => Promise<T>): Promise<T> {
  const scope = new AbortController();
  allowManyListeners(scope.signal, ...signals);
  const abort = (): void => scope.abort();
  for (const signal of signals) signal.addEventListener("abort", abort);
  if (signals.some(({ aborted }) => aborted)) abort();
  try {
    return await work(scope);
  } finally {
    for (const signal of signals) signal.removeEventListener("abort", abort);
  }
}

/** Waits for all the tasks. The first to fail aborts the scope, and its error is thrown once the others have ended. */
export async function runAll(scope: AbortController, tasks: Promise<unknown>[]): Promise<void> {
  const errors: unknown[] = [];
  const noting = (error: unknown): void => {
    errors.push(error);
    scope.abort();
  };
  await Promise.all(tasks.map((task) => task.catch(noting)));
  if (errors.length > 0) throw errors[0];
}

/** A condition variable: a loop waits on it until something that it checks may have changed. */
export class Condition {
  readonly #waiting = new Set<() => void>();

  notifyAll(): void {
    for (const wake of [...this.#waiting]) wake();
  }

  wait(signal: AbortSignal, atMostMs = Number.POSITIVE_INFINITY): Promise<void> {
    if (signal.aborted) return Promise.resolve();
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#waiting.delete(wake);
        signal.removeEventListener("abort", wake);
        resolve();
      };
      const timer = setTimeout(wake, Math.min(Math.max(0, atMostMs), 3_600_000));
      this.#waiting.add(wake);
      signal.addEventListener("abort", wake);
    });
  }
}

const GRACE_MS = 2000;

const graces = new WeakMap<AbortSignal, AbortSignal>();

/** A signal that aborts a little after `stopping`, so that work in flight can end. Callers share it. */
export function graceAfter(stopping: AbortSignal): AbortSignal {
  const known = graces.get(stopping);
  if (known) return known;
  const grace = new AbortController();
  allowManyListeners(stopping, grace.signal);
  stopping.addEventListener("abort", () => setTimeout(() => grace.abort(), GRACE_MS).unref(), { once: true });
  graces.set(stopping, grace.signal);
  return grace.signal;
}

/** Settles as the work does, unless the signal aborts first. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    else signal.addEventListener("abort", abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
