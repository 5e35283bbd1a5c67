import pLimit from "p-limit";
import { messageOf } from "../../schemas/errors.ts";

export type Device = "cpu" | "cuda";

/** One batch is decoded while the other is on the card. More would only take its memory. */
const GPU_BATCHES = 2;
const FIRST_REST_MS = 30_000;
const LONGEST_REST_MS = 30 * 60_000;

export interface DeviceDependencies {
  wanted: () => Device | "auto";
  /** Counts `batches` by the device that ran them, and `device-failures`. */
  count: (event: string, label: string) => void;
  warn: (message: string) => void;
  now?: () => number;
}

export type OnDevice = <T>(runBatch: (device: Device) => Promise<T>) => Promise<T>;

/**
 * Runs batches on the GPU, behind a circuit breaker. A batch that fails there is redone on the CPU, and so is every
 * batch until a rest has passed, which doubles with each failure in a row.
 */
export function chooseDevices({ wanted, count, warn, now = Date.now }: DeviceDependencies): OnDevice {
  const onCard = pLimit(GPU_BATCHES);
  let hasWorked = false;
  let restMs = FIRST_REST_MS;
  let restsUntil = 0;
  const isResting = (): boolean => wanted() === "cpu" || now() < restsUntil;

  function trip(error: unknown): void {
    // Under `auto`, a GPU that has never worked is a machine without one.
    if (wanted() === "auto" && !hasWorked) {
      restsUntil = Number.POSITIVE_INFINITY;
      return;
    }
    count("device-failures", "cuda");
    if (isResting()) return;
    warn(`CUDA failed, so the CPU takes over for ${restMs / 1000} s (--device cpu avoids CUDA): ${messageOf(error)}`);
    restsUntil = now() + restMs;
    restMs = Math.min(2 * restMs, LONGEST_REST_MS);
  }

  return async (runBatch) => {
    const runOn = async (device: Device): ReturnType<typeof runBatch> => {
      const result = await runBatch(device);
      count("batches", device);
      return result;
    };
    let failure: { error: unknown } | undefined;
    try {
      const done = !isResting() && (await onCard(async () => !isResting() && { result: await runOn("cuda") }));
      if (done) {
        [hasWorked, restMs] = [true, FIRST_REST_MS];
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
