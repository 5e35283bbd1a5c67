import { once } from "node:events";
import { storeSettings } from "../../project/settings.ts";
import { type CommandContext, inProject, listenForInterrupt, type OpenOptions } from "../context.ts";
import { EXIT } from "../exit.ts";
import type { Flags } from "../input/settings.ts";

export function ui({ host, port, ...flags }: Flags): Promise<void> {
  return besideDashboard({ uiHost: host, uiPort: port, ...flags }, { access: "create" }, ({ project, overrides }) =>
    storeSettings(project, overrides),
  );
}

type Work = (context: CommandContext) => Promise<void>;

/** With `--ui`, the crawl opens the project for itself, so that its end frees the log for the page's jobs. */
export function inWatchedProject(flags: Flags, opening: OpenOptions, work: Work): Promise<void> {
  const crawl = (): Promise<void> => inProject(flags, opening, work);
  return flags.ui ? besideDashboard(flags, opening, crawl) : crawl();
}

/** Serves the dashboard during `work`, and afterwards until Ctrl-C, since that is when there is most to see. */
function besideDashboard(flags: Flags, opening: OpenOptions, work: Work): Promise<void> {
  return inProject(flags, opening, async (context) => {
    const { project, overrides, terminal } = context;
    const { serveDashboard } = await import("../../dashboard/server.ts");
    const dashboard = await serveDashboard(project, overrides);
    try {
      terminal.logger.info({ url: dashboard.url }, `The dashboard is at ${dashboard.url}`);
      await work(context);
      if (process.exitCode === EXIT.interrupted) return;
      const { stopping } = listenForInterrupt(terminal);
      terminal.logger.info("The dashboard stays open until you press Ctrl-C.");
      await once(stopping, "abort");
    } finally {
      await dashboard.close();
    }
  });
}
