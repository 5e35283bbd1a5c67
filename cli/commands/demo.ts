import { plainSeed } from "../../schemas/seed.ts";
import { serveDemo } from "../../seeds/demo/serve.ts";
import { reserveLog } from "../../topology/crawl.ts";
import { standings } from "../../topology/sites.ts";
import type { Flags } from "../given.ts";
import { crawlSeeds } from "./crawl.ts";
import { inWatchedProject } from "./ui.ts";

/** The forum is our own, so it may be asked faster than a stranger's. */
const DEMO_RATE = 20;

export function demo(flags: Flags): Promise<void> {
  return inWatchedProject(flags, { access: "create", assumed: { data: "gleaner-demo" } }, async (invocation) => {
    reserveLog(invocation.project);
    // The port is part of the site's name, so a second run takes the first one's and resumes.
    const earlier = (await standings(invocation.project)).find(({ site }) => site.startsWith("127.0.0.1:"));
    const forum = await serveDemo(Number(earlier?.site.split(":")[1] ?? 0));
    invocation.terminal.logger.info(`Crawling the demo forum at ${forum.url}`);
    try {
      const seed = { ...plainSeed(forum.url), rate: invocation.given.rate ?? DEMO_RATE };
      await crawlSeeds(invocation, { good: [seed], bad: [] });
    } finally {
      await forum.close();
    }
  });
}
