import { stageNamed, storeSettings } from "../../topology/steering.ts";
import { REQUIRED_STAGES } from "../../topology/watch.ts";
import type { Flags } from "../given.ts";
import { inProject } from "../invocation.ts";
import { reserveLog, runUntilStopped } from "../running.ts";

const METRICS_PORT = 9464;

export async function run(names: string[], flags: Flags): Promise<void> {
  const stages = names.length > 0 ? [...new Set(names)].map(stageNamed) : REQUIRED_STAGES;
  await inProject(flags, { access: "create", assumed: { metricsPort: METRICS_PORT } }, async (invocation) => {
    const { project, given, terminal } = invocation;
    reserveLog(project);
    await storeSettings(project, given);
    terminal.logger.info(`Running ${stages.map(({ name }) => name).join(", ")} on ${project.journal.log.location}`);
    await runUntilStopped(invocation, { stages });
  });
}
