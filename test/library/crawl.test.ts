import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startForum } from "../support/forum.ts";
import { embeddedProject, fromRoot, PATIENTLY } from "../support/gleaner.ts";

// The built library, since its worker threads run built files.
const { crawl, defineProcessor, images, posts, UserError } = await import(fromRoot("dist/library/index.js"));

function newProject() {
  const project = embeddedProject();
  return { ...project, options: { data: project.data, models: project.folder, rate: 0, workers: 1 } };
}

async function all(rows) {
  const read = [];
  for await (const row of rows) read.push(row);
  return read;
}

test("a crawl gives the rows that the command exports, and waits for the caller's processors", async () => {
  const forum = await startForum({ threads: 4, pictures: 1 });
  const { options, data, rows } = newProject();
  const sizes = [];
  const weigh = defineProcessor({
    name: "weigh",
    input: "images",
    async process({ sha256 }, { content }) {
      await new Promise((resolve) => setTimeout(resolve, 200));
      sizes.push((await content(sha256)).length);
    },
  });
  const listeners = process.listenerCount("SIGINT");
  const { sites } = await crawl({ ...options, seeds: [forum.url()], processors: [weigh] });

  expect(sites).toMatchObject([{ site: forum.site, state: "complete", pages: 4, posts: 12, images: 4 }]);
  expect(await all(posts({ data }))).toEqual(await rows("posts"));
  expect(sizes.sort()).toEqual((await all(images({ data }))).map(({ bytes }) => bytes).sort());
  expect(process.listenerCount("SIGINT")).toBe(listeners);

  for await (const post of posts({ data })) if (post) break;
  await crawl({ ...options, processors: [weigh] });
  expect(sizes).toHaveLength(4);
  forum.routes["/"] = forum.routes["/"].replace("last spring", "last winter");
  await crawl({ ...options, refresh: true });
  expect((await all(posts({ data }))).filter(({ text }) => text.includes("last winter"))).toHaveLength(1);
});

test("a stuck processor holds the crawl back, an abort stops it, and the same call finishes it", async () => {
  const forum = await startForum({ threads: 60 });
  const { options } = newProject();
  const seen = new Set();
  let isStuck = true;
  const note = defineProcessor({
    name: "note",
    input: "posts",
    async process({ url }, { signal }) {
      if (isStuck) await new Promise((_, reject) => signal.addEventListener("abort", reject));
      seen.add(url);
    },
  });
  const given = { ...options, seeds: [forum.url()], processors: [note], maxLag: 10 };
  const stop = new AbortController();
  const first = crawl({ ...given, signal: stop.signal });
  await expect.poll(() => forum.served().length, PATIENTLY).toBeGreaterThanOrEqual(5);
  await new Promise((resolve) => setTimeout(resolve, 1500));
  expect(forum.served().length).toBeLessThan(25);
  stop.abort(new Error("enough"));
  await expect(first).rejects.toThrow("enough");

  isStuck = false;
  expect((await crawl(given)).sites[0]).toMatchObject({ state: "complete", pages: 60 });
  expect(seen.size).toBe(60);
});

test("a processor can add seeds, and a record that it fails on is a dead letter", async () => {
  const forum = await startForum({ threads: 1 });
  forum.routes["/unlinked"] = "<p>Nothing links here.</p>";
  const { options, rows } = newProject();
  const follow = defineProcessor({
    name: "follow",
    input: "pages",
    process({ url }, { seed }) {
      if (url.endsWith("/unlinked")) throw new Error("not this one");
      seed(forum.url("/unlinked"));
    },
  });
  await crawl({ ...options, seeds: [{ url: forum.url(), depth: 0 }], processors: [follow] });
  expect(await rows("rejections")).toContainEqual(
    expect.objectContaining({ url: forum.url("/unlinked"), reason: "dead-letter", detail: "follow: not this one" }),
  );
});

test("a post that several pages show is counted once", async () => {
  const forum = await startForum({ threads: 1 });
  const thread = forum.routes["/"].replace("<nav>", '<nav><a href="/t/5?page=2">2</a>');
  Object.assign(forum.routes, { "/t/5": thread, "/t/5?page=2": thread.replace("post-3", "post-4") });
  const { options, data } = newProject();
  const { sites } = await crawl({ ...options, seeds: [forum.url("/t/5")] });
  expect(sites).toMatchObject([{ pages: 2, posts: 4 }]);
  expect(await all(posts({ data }))).toHaveLength(4);
});

test("bad options are named, and nothing is created", async () => {
  const { options, data } = newProject();
  const seeds = ["http://127.0.0.1:1/"];
  const miner = defineProcessor({ name: "miner", input: "posts", process() {} });
  await expect(crawl({ ...options, seeds, maxPage: 3 })).rejects.toThrow('There is no option "maxPage"');
  await expect(crawl({ ...options, seeds, rate: -1 })).rejects.toThrow(/rate is wrong: expected a number/);
  await expect(crawl({ ...options, seeds: ["ftp://a.test"] })).rejects.toThrow(/not an http or https URL/);
  await expect(crawl({ ...options, seeds, processors: [miner] })).rejects.toThrow(/already a processor named "miner"/);
  await expect(all(posts({ data }))).rejects.toBeInstanceOf(UserError);
  expect(() => defineProcessor({ name: "x", input: "page-requests", process() {} })).toThrow(/as its input/);
  expect(existsSync(join(data, "log.db"))).toBe(false);
});
