import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { folderBlobs } from "../../connectors/blobs/folder.ts";
import { LATEST_VIEW } from "../../processors/sinks/latest.ts";
import { createS3Sink } from "../../processors/sinks/s3-sink.ts";
import { Views } from "../../runtime/views.ts";
import { compile } from "../../schemas/codec.ts";
import { urlId } from "../../schemas/ids.ts";
import { PagePosts, Post } from "../../schemas/records/posts.ts";
import { testRuntime } from "../support/runtime.ts";

const STAGE = { name: "s3-sink", inputs: ["posts", "detections"], outputs: [] };
const url = "http://a.test/t";

test("a late write of an older generation or fetch neither replaces a page nor brings a deleted one back", async () => {
  const runtime = await testRuntime();
  const views = new Views(runtime.journal, runtime.logger, runtime.folder, "project");
  onTestFinished(() => views.close());
  const blobs = folderBlobs(join(runtime.folder, "blobs"));
  runtime.start(STAGE, createS3Sink(blobs, await views.open(LATEST_VIEW)));
  const [page, post] = [PagePosts, Post].map(({ json }) => compile(json).random());
  let written = 0;
  async function storedAfter(fetchedAt, generation, ...texts) {
    await runtime.journal.append({
      posts: [{ ...page, url, fetchedAt, generation, posts: texts.map((text) => ({ ...post, text })) }],
    });
    await expect.poll(() => runtime.committed(STAGE), { timeout: 30_000 }).toBe(++written);
    return JSON.parse(await blobs.get(`posts/${urlId(url)}.json`))?.posts[0].text;
  }
  expect(await storedAfter(100, 5, "replayed")).toBe("replayed");
  expect(await storedAfter(100, 0, "stale")).toBe("replayed");
  expect(await storedAfter(200, 5)).toBeUndefined();
  expect(await storedAfter(100, 9, "older fetch")).toBeUndefined();
});
