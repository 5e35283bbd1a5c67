// Runs batches on the GPU behind a circuit breaker, with the CPU as fallback. A batch that fails on the GPU is redone
// on the CPU, which also runs all batches during a backoff that doubles with each consecutive failure.
import pLimit from "p-limit";
import { messageOf } from "../../schemas/errors.ts";

export type Device = "cpu" | "cuda";

/** One batch is decoded while the other runs on the GPU. More would only use GPU memory. */
const GPU_BATCHES = 2;
const FIRST_BACKOFF_MS = 30_000;
const MAX_BACKOFF_MS = 30 * 60_000;

export interface DeviceDependencies {
  wanted: () => Device | "auto";
  /** Counts `batches` by the device that ran them, and `device-failures`. */
  count: (event: string, label: string) => void;
  warn: (message: string) => void;
  now?: () => number;
}

export type OnDevice = <T>(runBatch: (device: Device) => Promise<T>) => Promise<T>;

export function chooseDevices({ wanted, count, warn, now = Date.now }: DeviceDependencies): OnDevice {
  const onGpu = pLimit(GPU_BATCHES);
  let hasWorked = false;
  let delayMs = FIRST_BACKOFF_MS;
  let backoffUntil = 0;
  const skipsGpu = (): boolean => wanted() === "cpu" || now() < backoffUntil;

  function trip(error: unknown): void {
    // Under `auto`, if the GPU has never worked, assume that the machine has none.
    if (wanted() === "auto" && !hasWorked) {
      backoffUntil = Number.POSITIVE_INFINITY;
      return;
    }
    count("device-failures", "cuda");
    if (skipsGpu()) return;
    warn(`CUDA failed, so the CPU takes over for ${delayMs / 1000} s (--device cpu avoids CUDA): ${messageOf(error)}`);
    backoffUntil = now() + delayMs;
    delayMs = Math.min(2 * delayMs, MAX_BACKOFF_MS);
  }

  return async (runBatch) => {
    const runOn = async (device: Device): ReturnType<typeof runBatch> => {
      const result = await runBatch(device);
      count("batches", device);
      return result;
    };
    let failure: { error: unknown } | undefined;
    try {
      const done = !skipsGpu() && (await onGpu(async () => !skipsGpu() && { result: await runOn("cuda") }));
      if (done) {
        [hasWorked, delayMs] = [true, FIRST_BACKOFF_MS];
        return done.result;
      }
    } catch (error) {
      failure = { error };
    }
    // A batch that fails on the CPU too is bad input, and says nothing about the GPU.
    const result = await runOn("cpu");
    if (failure) trip(failure.error);
    return result;
  };
}
