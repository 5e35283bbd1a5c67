/** @module-tag slow */
import { expect, test } from "vitest";
import { embeddedProject } from "../support/gleaner.ts";
import { RATE, startPacedSites } from "./pace.ts";

test("by the sites' own logs, no rate, Crawl-delay, Retry-After or robots rule is broken", async () => {
  const { urls, expectPaceKept } = await startPacedSites();
  const { sites } = await embeddedProject().json("crawl", ...urls, ...RATE);
  expect(sites).toMatchObject(urls.map(() => ({ state: "complete", posts: 15, images: 1 })));
  expectPaceKept();
});
