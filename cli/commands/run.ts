import { UserError } from "../../schemas/errors.ts";
import { reserveLog } from "../../topology/crawl.ts";
import { crawlingStages } from "../../topology/indexing.ts";
import { withNotifier } from "../../topology/notifying.ts";
import { stageNamed, storeSettings } from "../../topology/steering.ts";
import type { Flags } from "../given.ts";
import { inProject } from "../invocation.ts";
import { runUntilStopped } from "../running.ts";

const METRICS_PORT = 9464;

export async function run(names: string[], flags: Flags): Promise<void> {
  const named = [...new Set(names)].map(stageNamed);
  await inProject(flags, { access: "create", assumed: { metricsPort: METRICS_PORT } }, async (invocation) => {
    const { project, given, terminal } = invocation;
    const stages = named.length > 0 ? named : crawlingStages(project);
    if (names.includes("notifier") && !given.webhook) throw new UserError("The notifier needs GLEANER_WEBHOOK.");
    reserveLog(project);
    await storeSettings(project, given);
    const running = withNotifier(project, { stages }).stages.map(({ name }) => name);
    terminal.logger.info(`Running ${running.join(", ")} on ${project.journal.log.location}`);
    await runUntilStopped(invocation, { stages });
  });
}
