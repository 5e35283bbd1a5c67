import { expect, test } from "vitest";
import { startForum } from "../support/forum.ts";
import { PATIENTLY, serverProject } from "../support/gleaner.ts";
import { serve } from "./serving.ts";

test("on Kafka and S3, a seed from the page is crawled, shown and downloaded", async () => {
  const forum = await startForum({ threads: 3, pictures: 1 });
  const ui = await serve(serverProject(), "ui", "--rate", "0", "--allow-host", forum.site);
  expect((await ui.post("seeds", { text: forum.url() })).text).toContain("started here");
  await ui.untilIdle();
  await expect.poll(() => ui.get("totals"), { ...PATIENTLY, interval: 500 }).toMatchObject({ posts: 9, images: 3 });
  const { stages, failure } = await ui.get("status");
  expect([stages.find(({ name }) => name === "miner"), failure]).toMatchObject([{ done: 3, lag: 0 }, null]);
  const [{ sha256 }] = await ui.all("pictures");
  expect((await ui.send(`/thumbnails/${sha256}`)).headers["content-type"]).toBe("image/jpeg");
  expect((await ui.send("/download?what=posts")).text.trim().split("\n")).toHaveLength(9);
  ui.child.kill("SIGTERM");
  expect((await ui.ended).code).toBe(0);
});
