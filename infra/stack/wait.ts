import { setTimeout as sleep } from "node:timers/promises";

/** Polls until the answer is truthy or the time is up, and gives the last answer. */
export async function waitFor<T>(ask: () => T | Promise<T>, timeoutMs: number): Promise<T> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const answer = await ask();
    if (answer || performance.now() > deadline) return answer;
    await sleep(100);
  }
}
