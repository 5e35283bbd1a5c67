/** @module-tag slow */
import { expect, test } from "vitest";
import { startForum } from "../support/forum.ts";
import { embeddedProject, fromRoot, launch } from "../support/gleaner.ts";
import { needShared } from "../support/shared.ts";

test("behind a slow detector, lag stays under its mark, memory stays flat, and the crawl finishes", async (context) => {
  needShared(context);
  const site = await startForum({ threads: 40, pictures: 15 });
  const project = embeddedProject();
  const [mark, inFlight] = [40, 4];
  await project.ok("seed", site.url(), "--rate", "0", "--max-lag", `${mark}`, "--host-concurrency", `${inFlight}`);
  const script = ["--expose-gc", fromRoot("test/e2e/slow-detector.mjs")];
  const { code, stdout, stderr } = await launch(process.execPath, script, { env: project.env }).ended;
  expect(code, stderr).toBe(0);
  const samples = JSON.parse(stdout);
  const mostLag = Math.max(...samples.map(({ lag }) => lag));
  expect(mostLag).toBeGreaterThan(mark / 2);
  expect(mostLag).toBeLessThanOrEqual(mark + inFlight);
  expect(samples.some(({ held }) => held.includes("image-requests"))).toBe(true);
  const [, second, third] = [0, 1, 2].map((part) =>
    samples.slice((part * samples.length) / 3, ((part + 1) * samples.length) / 3),
  );
  const least = (part) => Math.min(...part.map(({ bytes }) => bytes));
  expect(least(third) - least(second)).toBeLessThan(3_000_000);
  const images = await project.rows("images");
  expect([images.length, images.filter(({ faces }) => faces === null).length]).toEqual([600, 0]);
});
