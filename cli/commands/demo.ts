import { lockLog } from "../../operations/context.ts";
import { siteStatuses } from "../../project/site-status.ts";
import { plainSeed } from "../../schemas/seed.ts";
import { serveDemo } from "../../seeds/demo/serve.ts";
import type { Flags } from "../input/settings.ts";
import { crawlAndReport } from "./crawl.ts";
import { inWatchedProject } from "./ui.ts";

/** The forum is our own, so it may be asked faster than a stranger's. */
const DEMO_RATE = 20;

export function demo(flags: Flags): Promise<void> {
  return inWatchedProject(flags, { access: "create", defaults: { data: "gleaner-demo" } }, async (context) => {
    lockLog(context.project);
    // The port is part of the site's name, so a second run takes the first one's and resumes.
    const earlier = (await siteStatuses(context.project)).find(({ site }) => site.startsWith("127.0.0.1:"));
    const forum = await serveDemo(Number(earlier?.site.split(":")[1] ?? 0));
    context.terminal.logger.info(`Crawling the demo forum at ${forum.url}`);
    try {
      const seed = { ...plainSeed(forum.url), rate: context.overrides.rate ?? DEMO_RATE };
      await crawlAndReport(context, [seed]);
    } finally {
      await forum.close();
    }
  });
}
