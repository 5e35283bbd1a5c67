import { expect, test } from "vitest";
import { PATIENTLY, serverProject } from "../support/gleaner.ts";
import { RATE, startPacedSites } from "./pace.ts";

test("with three fetcher processes on Kafka, no rate, Crawl-delay, Retry-After or robots rule is broken", async () => {
  const { urls, expectPaceKept } = await startPacedSites();
  const project = serverProject({ GLEANER_PARTITIONS: "3", GLEANER_WORKERS: "1" });
  await project.ok("seed", ...urls, ...RATE);
  const fetchers = [1, 2, 3].map(() => project.start("run", "fetcher", "--metrics-port", "0"));
  for (const { output } of fetchers) await expect.poll(() => output.stderr, PATIENTLY).toContain("/metrics");
  project.start("run", "intake", "frontier", "miner", "downloader", "--metrics-port", "0");
  await expect
    .poll(async () => (await project.json("status")).sites, { timeout: 180_000, interval: 4000 })
    .toMatchObject(urls.map(() => ({ state: "complete", posts: 15, images: 1 })));
  expectPaceKept();
});
