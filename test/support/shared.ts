import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** Real pages, photos, models and tools, kept beside the checkout because their licences keep them out of it. */
export const shared = (path = "") => fileURLToPath(new URL(`../../../shared/${path}`, import.meta.url));

export const hasShared = existsSync(shared("data"));

/** Call it first in a test that reads the shared folder. Without that, the test is skipped, and in CI it fails. */
export function needShared(context) {
  if (!hasShared && process.env.CI) throw new Error("CI needs the test data in ../shared, which is absent");
  context.skip(!hasShared, "needs the test data in ../shared, which is absent");
}
