import { once } from "node:events";
import { storeSettings } from "../../topology/steering.ts";
import { EXIT } from "../failure.ts";
import type { Flags } from "../given.ts";
import { type Invocation, inProject, type Opening } from "../invocation.ts";
import { listenForInterrupt } from "../running.ts";

export function ui({ host, port, ...flags }: Flags): Promise<void> {
  return besideDashboard({ uiHost: host, uiPort: port, ...flags }, { access: "create" }, ({ project, given }) =>
    storeSettings(project, given),
  );
}

type Work = (invocation: Invocation) => Promise<void>;

/** With `--ui`, the crawl still opens the project for itself, so that its end frees the log for what the page starts. */
export function inWatchedProject(flags: Flags, opening: Opening, work: Work): Promise<void> {
  const crawl = (): Promise<void> => inProject(flags, opening, work);
  return flags.ui ? besideDashboard(flags, opening, crawl) : crawl();
}

/** Serves the dashboard during `work`, and afterwards until Ctrl-C, since that is when there is most to see. */
function besideDashboard(flags: Flags, opening: Opening, work: Work): Promise<void> {
  return inProject(flags, opening, async (invocation) => {
    const { project, given, terminal } = invocation;
    const { serveDashboard } = await import("../../dashboard/server.ts");
    const dashboard = await serveDashboard(project, given);
    try {
      terminal.logger.info({ url: dashboard.url }, `The dashboard is at ${dashboard.url}`);
      await work(invocation);
      if (process.exitCode === EXIT.interrupted) return;
      const { stopping } = listenForInterrupt(terminal);
      terminal.logger.info("The dashboard stays open until you press Ctrl-C.");
      await once(stopping, "abort");
    } finally {
      await dashboard.close();
    }
  });
}
