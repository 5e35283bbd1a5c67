import { allowManyListeners } from "../signals.ts";

const GRACE_MS = 2000;

const graces = new WeakMap<AbortSignal, AbortSignal>();

/** A signal that aborts a little after `stopping`, so that work in flight can end. All leases share the two. */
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
