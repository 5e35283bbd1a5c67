// Runs the dataflow with every detection slowed, and prints the detector's lag and the live memory at each sweep.
import { setTimeout as sleep } from "node:timers/promises";
import { givenSettings } from "../../dist/cli/given.js";
import { createLogger } from "../../dist/connectors/logger.js";
import { runDataflow } from "../../dist/topology/dataflow.js";
import { withProject } from "../../dist/topology/project.js";
import { REQUIRED_STAGES } from "../../dist/topology/watch.js";

// The detector stands still until back-pressure first holds, so that it does on a machine of any speed.
let release = null;
const firstHeld = new Promise((resolve) => {
  release = resolve;
});
const slowed = (task) => (name) => {
  const run = task(name);
  return async (job) => {
    await firstHeld;
    await sleep(30 * job.images.length);
    return run(job);
  };
};
const stages = REQUIRED_STAGES.map((stage) =>
  stage.name === "detector"
    ? { ...stage, run: (parts, ...rest) => stage.run({ ...parts, task: slowed(parts.task) }, ...rest) }
    : stage,
);

const samples = [];
async function onSweep({ lags, held }) {
  if (held.includes("image-requests")) release();
  if (samples.length % 5 === 0) globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  samples.push({
    lag: lags.find(({ processor }) => processor === "detector").records,
    held,
    bytes: heapUsed + arrayBuffers,
  });
}

const logger = createLogger("warn", (line) => process.stderr.write(line));
await withProject({ ...(await givenSettings({})), workers: 2 }, "write", logger, (project) =>
  runDataflow(project, { stages, until: stages, stopping: new AbortController().signal, onSweep }),
);
console.log(JSON.stringify(samples));
