import { crawlingStages } from "../../operations/build-index.ts";
import { stageNamed, storeSettings } from "../../operations/control.ts";
import { reserveLog } from "../../operations/crawl.ts";
import { UserError } from "../../schemas/errors.ts";
import { withNotifier } from "../../worker/run.ts";
import { inProject, runUntilStopped } from "../context.ts";
import type { Flags } from "../input/settings.ts";

const METRICS_PORT = 9464;

export async function run(names: string[], flags: Flags): Promise<void> {
  const named = [...new Set(names)].map(stageNamed);
  await inProject(flags, { access: "create", assumed: { metricsPort: METRICS_PORT } }, async (context) => {
    const { project, overrides, terminal } = context;
    const stages = named.length > 0 ? named : crawlingStages(project);
    if (names.includes("notifier") && !overrides.webhook) throw new UserError("The notifier needs GLEANER_WEBHOOK.");
    reserveLog(project);
    await storeSettings(project, overrides);
    const running = withNotifier(project, { stages }).stages.map(({ name }) => name);
    terminal.logger.info(`Running ${running.join(", ")} on ${project.topics.log.location}`);
    await runUntilStopped(context, { stages });
  });
}
