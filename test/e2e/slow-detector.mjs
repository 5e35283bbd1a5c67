// Runs the dataflow with every detection slowed, and prints the detector's lag and the live memory at each lag sample.

import { setTimeout as sleep } from "node:timers/promises";
import { loadSettings } from "../../dist/cli/input/settings.js";
import { DecodedImageCache } from "../../dist/connectors/images/decoded-cache.js";
import { createLogger } from "../../dist/connectors/logger.js";
import { withProject } from "../../dist/project/open.js";
import { REQUIRED_STAGES } from "../../dist/topology/graph.js";
import { runWorker } from "../../dist/worker/run.js";
import { withWrappedTasks } from "../support/wrap-tasks.mjs";

// The detector stands still until back-pressure first holds, so that it does on a machine of any speed.
let release = null;
const firstHeld = new Promise((resolve) => {
  release = resolve;
});
const slowed = (run) => async (job) => {
  await firstHeld;
  await sleep(30 * job.images.length);
  return run(job);
};
const stages = REQUIRED_STAGES.map((stage) => (stage.name === "detector" ? withWrappedTasks(stage, slowed) : stage));

// The cache of decoded images is bounded, but takes another 1.2 MB whenever the lag sets a record. It is not counted.
const slots = new Set();
const { acquire } = DecodedImageCache.prototype;
DecodedImageCache.prototype.acquire = function () {
  const slot = acquire.call(this);
  if (slot) slots.add(slot);
  return slot;
};

const samples = [];
async function onLag({ lags, held }) {
  if (held.includes("image-requests")) release();
  if (samples.length % 5 === 0) globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  samples.push({
    lag: lags.find(({ processor }) => processor === "detector").records,
    held,
    bytes: heapUsed + arrayBuffers - [...slots].reduce((sum, slot) => sum + slot.byteLength, 0),
  });
}

const logger = createLogger("warn", (line) => process.stderr.write(line));
await withProject({ ...(await loadSettings({})), workers: 2 }, "write", logger, (project) =>
  runWorker(project, { stages, until: stages, onLag }, new AbortController().signal),
);
console.log(JSON.stringify(samples));
