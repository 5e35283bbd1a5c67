import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { contentKey } from "../../schemas/blob-keys.ts";
import { startForum } from "../support/forum.ts";
import { embeddedProject, fromRoot, PATIENTLY } from "../support/gleaner.ts";
import { startSite } from "../support/site.ts";
import { serve } from "./serving.ts";

const slowly = { ...PATIENTLY, interval: 200 };

test("slices add up to exactly what the exports hold", async () => {
  const { writeProject, LONG_THREAD } = await import(fromRoot("bench/dashboard-data.mjs"));
  const project = embeddedProject();
  await writeProject(project.data, 7000);
  const ui = await serve(project, "ui");
  const [posts, images, rejections] = await Promise.all(
    ["posts", "images", "rejections"].map((what) => project.rows(what)),
  );
  const sorted = (rows, field) => rows.map((row) => row[field]).sort();

  const threads = await ui.all("threads");
  expect(sorted(threads, "threadId")).toEqual([...new Set(sorted(posts, "threadId"))]);
  expect(threads.reduce((sum, thread) => sum + thread.posts, 0)).toBe(posts.length);
  const { site, threadId } = LONG_THREAD;
  const long = posts.filter((post) => post.threadId === threadId).map(({ id }) => id);
  expect((await ui.all("thread", { site, threadId })).map(({ id }) => id)).toEqual(long);
  const { rows: around } = await ui.get("thread", { site, threadId, at: long[125] });
  expect(around.map(({ id }) => id)).toEqual(long.slice(120));
  expect(await ui.all("threads", { site })).toMatchObject([{ threadId, posts: long.length }]);

  const originals = images.filter(({ duplicateOf }) => !duplicateOf);
  expect(sorted(await ui.all("pictures"), "sha256")).toEqual(sorted(originals, "sha256"));
  const withFaces = originals.filter(({ faces }) => faces.length > 0);
  expect(sorted(await ui.all("pictures", { only: "faces" }), "sha256")).toEqual(sorted(withFaces, "sha256"));
  const copies = images.filter(({ duplicateOf }) => duplicateOf);
  expect(sorted(await ui.all("pictures", { only: "duplicates" }), "sha256")).toEqual(sorted(copies, "duplicateOf"));

  for (const { reason, count } of await ui.get("reasons")) {
    const expected = rejections.filter((row) => row.reason === reason);
    expect([await ui.all("rejections", { reason }), count]).toEqual([expected, expected.length]);
  }
  expect(await ui.all("sites")).toHaveLength(201);
  expect(await ui.send("/api/threads?after=oops")).toMatchObject({
    status: 400,
    text: '"oops" is not the key of a slice',
  });
});

test("beside workers in another process, it shows rates and the processor that back-pressure waits for", {
  tags: "slow",
}, async () => {
  const forum = await startForum({ threads: 200, pictures: 1 });
  const project = embeddedProject();
  await project.ok("seed", forum.url(), "--rate", "10", "--max-lag", "10");
  const ui = await serve(project, "ui");
  expect(await ui.get("status")).toMatchObject({ isRunning: false, held: [] });
  project.start("run", "intake", "frontier", "fetcher", "miner", "downloader", "s3-sink", "--metrics-port", "0");

  await expect
    .poll(async () => (await ui.get("status")).stages.find(({ name }) => name === "fetcher").rate, slowly)
    .toBeGreaterThan(0);
  await expect
    .poll(async () => (await ui.get("status")).held, slowly)
    .toContainEqual({ topic: "image-requests", by: "dedup" });
  expect((await ui.post("seeds", { text: forum.url("/t/199") })).text).toContain("processors that are running");
  expect(await ui.get("status")).toMatchObject({ isRunning: true, job: null });
  expect((await ui.post("stop")).status).toBe(400);
});

test("a crawl that the page began stops and frees the log, and a download is whole or fails", {
  tags: "tools",
}, async () => {
  const forum = await startForum({ threads: 3, pictures: 1 });
  const project = embeddedProject();
  await project.ok("seed", forum.url(), "--rate", "0.01");
  const ui = await serve(project, "ui");
  await ui.post("crawl");
  await expect.poll(forum.paths, PATIENTLY).toContain("/robots.txt");
  expect((await ui.post("stop")).status).toBe(200);
  await project.ok("crawl", "--rate", "0");

  const { bytes, headers } = await ui.send("/download?what=images&format=imagefolder");
  expect(headers["content-disposition"]).toContain("images-imagefolder.zip");
  writeFileSync(join(project.folder, "got.zip"), bytes);
  const unzip = "import sys, zipfile; z = zipfile.ZipFile(sys.argv[1]); assert not z.testzip(); print(*z.namelist())";
  const names = execFileSync("python3", ["-c", unzip, join(project.folder, "got.zip")], { encoding: "utf8" });
  expect(names).toMatch(/^metadata.jsonl (images\S+ ){3}README.md\n$/);
  expect((await ui.send("/download?what=pages&share=true")).status).toBe(400);

  const [{ sha256 }] = await project.rows("images");
  expect((await ui.send(`/images/${sha256}`)).headers).toMatchObject({
    "content-type": "image/jpeg",
    "content-security-policy": expect.stringContaining("default-src 'none'"),
  });
  const file = join(project.data, "blobs", contentKey(sha256));
  writeFileSync(file, "<script>alert(1)</script>");
  expect((await ui.send(`/images/${sha256}`)).status).toBe(404);
  rmSync(file);
  await expect(ui.send("/download?what=images&format=kohya")).rejects.toThrow("aborted");
  await expect.poll(() => ui.output.stderr, PATIENTLY).toMatch(/The export failed: .*is missing/);

  expect((await ui.send("/api/status", { headers: { host: "a.test" } })).status).toBe(403);
  expect(await ui.post("replay", { processor: "fetcher" })).toMatchObject({
    status: 400,
    text: expect.stringContaining("would send requests"),
  });
  expect((await ui.post("pause", { site: 1 })).status).toBe(400);
});

test("an author who is forgotten while the dashboard is open leaves its threads, search and totals", async () => {
  const forum = await startForum({ threads: 1 });
  const project = embeddedProject();
  await project.ok("crawl", forum.url(), "--rate", "0");
  const ui = await serve(project, "ui");
  const [{ site, threadId }] = await ui.all("threads");
  const seen = async () => ({
    authors: (await ui.all("thread", { site, threadId })).map(({ author }) => author),
    found: (await ui.all("searchPosts", { q: "borrow" })).length,
    posts: (await ui.get("totals")).posts,
  });
  expect(await seen()).toEqual({ authors: ["member0", "member1", "member2"], found: 1, posts: 3 });
  await project.ok("forget", "--author", "member1", "--site", site);
  await expect.poll(seen, slowly).toEqual({ authors: ["member0", "member2"], found: 0, posts: 2 });
});

test("an imported site is listed and counted, and the seed box reads what a seed file may hold", {
  tags: "slow",
}, async () => {
  const [forum, crawled, project] = [await startForum({ threads: 1 }), embeddedProject(), embeddedProject()];
  const archive = join(crawled.folder, "pages.warc");
  await crawled.ok("crawl", forum.url(), "--rate", "0");
  await crawled.ok("export", "pages", "--out", archive);
  await project.ok("import", archive);
  const ui = await serve(project, "ui");
  expect(await ui.all("sites")).toMatchObject([{ site: forum.site, state: "imported", posts: 3 }]);
  expect(await ui.get("totals")).toMatchObject({ sites: 1, posts: 3 });

  const other = await startSite({ "/": "<p>Private</p>" });
  const add = async (text) => (await ui.post("seeds", { text })).text;
  expect(await add(`# rate: fast\n${other.url()}`)).toMatch(/^Line 1: rate is "fast".*Nothing was added/);
  expect(await add(`name\turl\nA forum\t${other.url()}`)).toContain("Added 1 seed.");
  expect(await add(`# [CDN] ${other.site}\n- ${other.url("/a")} # mine`)).toContain("Only a terminal can trust");
  await ui.untilIdle();
  expect(other.log).toEqual([]);
});

test("a port that is taken is named, and nothing is crawled", async () => {
  const site = await startSite();
  const { code, stderr } = await embeddedProject().run("crawl", site.url(), "--ui", "--ui-port", String(site.port));
  expect([code, site.log]).toEqual([1, []]);
  expect(stderr).toMatch(/cannot listen.*--ui-port/);
});
