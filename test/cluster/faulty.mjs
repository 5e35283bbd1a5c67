// Runs a crawl in which the work on some pages and pictures throws, or kills the process.
import { loadSettings } from "../../dist/cli/input/settings.js";
import { createLogger } from "../../dist/connectors/logger.js";
import { withProject } from "../../dist/project/open.js";
import { REQUIRED_STAGES } from "../../dist/topology/graph.js";
import { runWorker } from "../../dist/worker/run.js";
import { withWrappedTasks } from "../support/wrap-tasks.mjs";

const [fault, mark] = process.argv.slice(2);

const faulty = (run, name) => async (job) => {
  const isMarked = name === "mine" ? job.url.endsWith(mark) : name === "inspect" && job.bytes.includes(mark);
  if (isMarked && fault === "crash") process.kill(process.pid, "SIGKILL");
  if (isMarked) throw new Error("a bug in the task");
  return run(job);
};
const stages = REQUIRED_STAGES.map((stage) => withWrappedTasks(stage, faulty));

const logger = createLogger("warn", (line) => process.stderr.write(line));
await withProject(await loadSettings({}), "write", logger, (project) =>
  runWorker(project, { stages, until: stages }, new AbortController().signal),
);
