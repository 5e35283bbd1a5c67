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

test("a replay from the page runs the stages that no worker runs", async () => {
  const [forum, project] = [await startForum({ threads: 3 }), serverProject()];
  await project.ok("crawl", forum.url(), "--rate", "0");
  project.start("run", "s3-sink", "--metrics-port", "0");
  const ui = await serve(project, "ui", "--keywords", "kites");
  const stage = async (name) => (await ui.get("status")).stages.find((each) => each.name === name);
  await expect.poll(() => stage("s3-sink"), PATIENTLY).toMatchObject({ workers: 1 });
  expect((await ui.post("replay", { processor: "miner" })).text).toContain("Replaying miner");
  await expect.poll(() => ui.get("status"), PATIENTLY).toMatchObject({ job: null, failure: null });
  expect(await stage("miner")).toMatchObject({ lag: 0 });
  expect(await project.rows("posts")).toHaveLength(3);
});
