/** @module-tag tools */
import { appendFileSync, cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { serve } from "../dashboard/serving.ts";
import { photoBytes } from "../images/photos.ts";
import { picture } from "../support/forum.ts";
import { needShared } from "../support/shared.ts";
import { reply, startSite } from "../support/site.ts";
import { tool } from "../support/tools.ts";
import { projectWithModels } from "./models.ts";
import { useQdrant } from "./qdrant.ts";
import { named, startThreads } from "./threads.ts";

const getQdrant = useQdrant();

async function crawled(site, ...flags) {
  const project = await projectWithModels();
  await project.ok("crawl", ...site.seeds, "--rate", "0", ...flags);
  return { ...project, find: async (...args) => named(await project.json("search", ...args)) };
}

test("search finds words at once, and meaning after index, also at the end of a long post", async () => {
  const site = await startThreads({ 10: ["/a.jpg"] }, { "/a.jpg": reply(200, {}, await picture(1)) });
  const project = await crawled(site);
  const before = await project.run("search", "bicycles");
  expect(before.stdout).toMatch(/^1\. Squeaking noise when I stop · member0 · 2024-05-01\n.*\/t\/3\n.*my bicycle/);
  expect(before.stderr).toContain("gleaner index");
  expect(await project.find("diabetes")).toEqual([]);
  expect(await project.json("search", "--images", "insulin")).toMatchObject([{ matchedBy: ["post"] }]);

  expect(await project.json("index")).toMatchObject({
    collections: [{ collection: "posts", items: 8 }],
    skipped: [{ collection: "images", cause: expect.stringContaining("holds no Xenova/clip-vit-base-patch32") }],
  });
  expect((await project.find("diabetes")).sort()).toEqual(["1.1", "1.2"]);
  expect(await project.find("astronomy")).toEqual(["4.1"]);
  expect(await project.find("diabetes", "--since", "2024-05-02", "--site", site.origin)).toEqual(["1.2"]);
  expect(await project.json("search", "sourdough")).toMatchObject([
    { position: 1, matchedBy: ["keyword", "meaning"] },
    { position: 2, matchedBy: ["meaning"] },
  ]);

  rmSync(join(project.data, "vectors"), { recursive: true });
  await project.ok("index");
  await project.ok("replay", "miner", "--keywords", "pump", "--match", "post");
  expect(await project.find("diabetes"), "a post that is gone, before the index knows").toEqual(["1.1"]);
  expect(await project.ok("index")).toMatch(/^1 post as 1 vector of all-MiniLM-L6-v2/);
});

test("--about keeps posts by meaning, beside keywords, and a replay changes it without a request", async () => {
  const pictures = { "/a.jpg": reply(200, {}, await picture(1)), "/b.jpg": reply(200, {}, await picture(2)) };
  const site = await startThreads({ 10: ["/a.jpg"], 20: ["/b.jpg"] }, pictures);
  const project = await crawled(site, "--about", "living with type 1 diabetes", "--about-similarity", "0.2");
  const kept = async () => named(await project.rows("posts")).sort();
  expect(await kept()).toEqual(["1.1", "1.2"]);
  expect(site.paths().filter((path) => path in pictures)).toEqual(["/a.jpg"]);
  expect((await project.rows("rejections")).filter(({ reason }) => reason === "off-topic")).toHaveLength(3);

  const requests = site.log.length;
  await project.ok("replay", "miner", "--about", "baking bread", "--keywords", "rotor", "--match", "post");
  expect(await kept()).toEqual(["2.1", "2.2", "3.1"]);
  await project.ok("replay", "miner", "--about", "none", "--keywords", "");
  expect(await kept()).toHaveLength(8);
  expect(site.log).toHaveLength(requests);

  const { code, stderr } = await project.run("replay", "miner", "--about", "bread", "--models", project.folder);
  expect([code, stderr]).toEqual([1, expect.stringContaining("holds no Xenova/all-MiniLM-L6-v2")]);
});

test("a crawl with --qdrant fills it, and a replaced page loses its points", async () => {
  const { url, prefix, client } = await getQdrant();
  const site = await startThreads();
  const project = await crawled(site, "--qdrant", url, "--prefix", prefix, "--keywords", "insulin,rotor");
  const payloads = async () =>
    (await client.query(`${prefix}-posts`, { limit: 100, with_payload: true })).points.map(({ payload }) => payload);
  expect(await payloads()).toHaveLength(4);
  expect((await project.find("diabetes")).sort()).toEqual(["1.1", "1.2"]);

  await project.ok("replay", "miner", "--keywords", "insulin", "--match", "post");
  const [post] = await project.rows("posts");
  expect(await payloads()).toMatchObject([
    {
      ...{ site: site.site, url: post.url, postId: post.id, hash: post.contentHash, keywords: ["insulin"] },
      ...{ date: "2024-05-01T10:00:00.000Z", blobKeys: [expect.stringMatching(/^posts\/\w{32}\.json$/)] },
    },
  ]);
});

test.each([503, 401])("a Qdrant that answers %i holds up neither the crawl nor a search", async (status) => {
  const qdrant = await startSite({ "*": reply(status) });
  const project = await crawled(await startThreads(), "--qdrant", qdrant.origin);
  expect(await project.find("rotor")).toEqual(["3.1"]);
  expect(await project.run("index")).toMatchObject({ code: 1, stderr: expect.stringContaining(qdrant.origin) });
});

test("text finds pictures, each once, and another image model is refused until its collection is gone", async (context) => {
  needShared(context);
  const files = {
    "/a": "gb82/dog-lossless.png",
    "/b": "skimage/chelsea.png",
    "/c": "skimage/astronaut.png",
    "/d": "variants/lossy.webp",
  };
  const routes = Object.entries(files).map(([path, file]) => [path, reply(200, {}, photoBytes(file))]);
  const project = await crawled(await startThreads({ 10: ["/a", "/c"], 21: ["/b", "/d"] }, Object.fromEntries(routes)));
  const find = async (...args) => (await project.json("search", "--images", ...args)).map(({ url }) => url.slice(-2));
  const model = tool("two-towers");
  expect((await project.json("index", "--image-model", model)).collections).toMatchObject([{}, { items: 3 }]);
  expect(await find("tabby cat")).toMatchObject({ 0: "/b", length: 3 });
  expect(await find("retriever", "--limit", "1")).toEqual(["/a"]);
  expect((await find("tabby cat", "--until", "2024-05-01")).sort()).toEqual(["/a", "/c"]);

  const other = join(project.folder, "other");
  cpSync(model, other, { recursive: true });
  appendFileSync(join(other, "tokenizer.json"), "\n");
  const refused = await project.run("index", "--image-model", other);
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/images\.db .* was made for the model clip-/),
  });
  rmSync(join(project.data, "vectors/images.db"));
  await project.ok("index");
  expect(await find("tabby cat", "--limit", "1")).toEqual(["/b"]);
});

test("a crawl that the dashboard starts fills Qdrant to the end, as the command's does", async () => {
  const { url, prefix, client } = await getQdrant();
  const [site, project] = [await startThreads(), await projectWithModels()];
  await project.ok(
    "seed",
    ...site.seeds,
    "--rate",
    "0",
    "--qdrant",
    url,
    "--prefix",
    prefix,
    "--keywords",
    "insulin,rotor",
  );
  const ui = await serve(project, "ui");
  expect((await ui.post("crawl")).text).toContain("started here");
  await ui.untilIdle();
  expect((await ui.get("status")).failure).toBeNull();
  expect((await client.count(`${prefix}-posts`)).count).toBe(4);
});
