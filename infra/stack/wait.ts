import { setTimeout as sleep } from "node:timers/promises";

/** Polls until the condition holds, and says whether it did in time. */
export async function waitFor(holds: () => boolean | Promise<boolean>, timeoutMs: number): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (!(await holds())) {
    if (performance.now() > deadline) return false;
    await sleep(100);
  }
  return true;
}
