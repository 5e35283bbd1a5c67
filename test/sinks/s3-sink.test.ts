import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { folderBlobs } from "../../connectors/blobs/folder.ts";
import { S3_SINK } from "../../processors/s3-sink/processor.ts";
import { NEWEST_RESULTS } from "../../runtime/state/newest.ts";
import { ViewRegistry } from "../../runtime/state/view-registry.ts";
import { compile } from "../../schemas/codec.ts";
import { Outage } from "../../schemas/errors.ts";
import { urlId } from "../../schemas/ids.ts";
import { PagePosts, Post } from "../../schemas/records/posts.ts";
import { testRuntime } from "../support/runtime.ts";

const STAGE = { name: "s3-sink", inputs: ["posts", "detections"], outputs: [] };
const url = "http://a.test/t";
const [page, post] = [PagePosts, Post].map(({ json }) => compile(json).random());

async function project() {
  const runtime = await testRuntime();
  const { topics, logger, folder, writeNewest } = runtime;
  const blobs = folderBlobs(join(folder, "blobs"));
  let offset = 0;
  return {
    runtime,
    blobs,
    /** A sink on a machine of its own. */
    async sink(machine, store = blobs) {
      const views = new ViewRegistry(topics, logger, join(folder, machine), "project");
      onTestFinished(() => views.close());
      return S3_SINK.create({ blobs: store, newest: await views.open(NEWEST_RESULTS), writeNewest });
    },
    async append(fetchedAt, generation, ...texts) {
      const value = { ...page, url, fetchedAt, generation, posts: texts.map((text) => ({ ...post, text })) };
      await topics.append({ posts: [value] });
      return { topic: "posts", partition: 0, offset: offset++, value };
    },
    stored: async () => JSON.parse(await blobs.get(`posts/${urlId(url)}.json`))?.posts[0].text,
  };
}

/** A store whose first write hangs until `thaw`, and is then made. Its answer may be lost. */
function freezing(blobs, lostAnswer = null) {
  let [freeze, thaw] = [];
  const frozen = new Promise((resolve) => (freeze = resolve));
  const thawed = new Promise((resolve) => (thaw = resolve));
  let writes = 0;
  const late = (write) => async (key, bytes) => {
    freeze();
    await thawed;
    await write(key, bytes);
    if (++writes === 1 && lostAnswer) throw lostAnswer;
  };
  return { frozen, thaw, store: { ...blobs, put: late(blobs.put), delete: late(blobs.delete) } };
}

test("a late record of an older generation or fetch neither replaces a page nor brings a deleted one back", async () => {
  const { runtime, sink, append, stored } = await project();
  runtime.start(STAGE, await sink("only"));
  async function storedAfter(...version) {
    const { offset } = await append(...version);
    await expect.poll(() => runtime.committed(STAGE), { timeout: 30_000 }).toBe(offset + 1);
    return stored();
  }
  expect(await storedAfter(100, 5, "replayed")).toBe("replayed");
  expect(await storedAfter(100, 0, "stale")).toBe("replayed");
  expect(await storedAfter(200, 5)).toBeUndefined();
  expect(await storedAfter(100, 9, "older fetch")).toBeUndefined();
});

test.each([
  ["a write leaves the newer document", ["old"], ["new"], null],
  ["a write leaves the deletion", ["old"], [], null],
  ["a deletion leaves the newer document", [], ["new"], null],
  ["a write whose answer is lost leaves the newer document", ["old"], ["new"], new Outage("s3", "S3", "timed out")],
])("a sink that freezes in %s of its successor", async (_, older, newer, lostAnswer) => {
  const { blobs, sink, append, stored } = await project();
  const { frozen, thaw, store } = freezing(blobs, lostAnswer);
  const first = await append(100, 0, ...older);
  const late = (await sink("frozen", store)).process([first]).catch((error) => error);
  await frozen;
  await (await sink("successor")).process([first, await append(100, 1, ...newer)]);
  thaw();
  expect([await late, await stored()]).toEqual([lostAnswer ?? {}, newer[0]]);
});

test("a sink that freezes in a write does not bring back a page that was forgotten meanwhile", async () => {
  const { runtime, blobs, sink, append, stored } = await project();
  const { frozen, thaw, store } = freezing(blobs);
  const late = (await sink("frozen", store)).process([await append(100, 0, "private")]);
  await frozen;
  const { erasures } = runtime.topics;
  erasures.marks.add(erasures.urlMark(url));
  thaw();
  await late;
  expect(await stored()).toBeUndefined();
});
