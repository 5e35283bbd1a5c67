import { existsSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { contentKey } from "../../schemas/blob-keys.ts";
import { sha256, urlId } from "../../schemas/ids.ts";
import { projectWithModels } from "../search/models.ts";
import { picture } from "../support/forum.ts";
import { embeddedProject, PATIENTLY } from "../support/gleaner.ts";
import { reply } from "../support/site.ts";
import { CRAWL_FLAGS, clubPage, filesHolding, startClub } from "./club.ts";

const pathsOf = (rows) => rows.map(({ url }) => new URL(url).pathname).sort();

test("a page goes from every file, with the images that only it shows, and stays gone", { tags: "tools" }, async () => {
  const [club, project] = [await startClub(), await projectWithModels()];
  // Sent compressed, so that the stored bytes are known and can be sought.
  const stored = gzipSync(club.routes["/t/2"]);
  club.routes["/t/2"] = reply(200, { "content-encoding": "gzip" }, stored);
  await project.ok("crawl", club.url(), ...CRAWL_FLAGS);
  await project.ok("index");
  await project.ok("search", "xylophone");
  await project.ok("export", "pages", "--out", "before.warc");
  const before = await project.dataset();
  const [first, plan] = [sha256(club.files["/first.jpg"]), sha256(club.files["/plan.png"])];
  expect(before.images.find(({ url }) => url.endsWith("/smaller.jpg")).duplicateOf).toBe(first);
  const postId = before.posts.find(({ text }) => text.includes("xylophone")).id;
  const traces = ["xylophon", "marzipan", stored.subarray(20, 60), first, postId];
  for (const trace of traces) expect(filesHolding(project.data, trace)).not.toEqual([]);

  const amounts = { pages: 1, posts: 2, images: 2 };
  expect(await project.json("forget", "--url", club.url("/t/2"), "--dry-run")).toMatchObject(amounts);
  expect(await project.rows("posts")).toHaveLength(8);
  expect(await project.json("forget", "--url", `${club.url("/t/2")}?utm_source=mail#post-201`)).toMatchObject(amounts);
  for (const trace of traces) expect(filesHolding(project.data, trace)).toEqual([]);
  expect(existsSync(join(project.data, "blobs", contentKey(plan))), "bytes that another URL has").toBe(true);

  const after = await project.dataset();
  expect(after.posts).toEqual(before.posts.filter(({ url }) => !url.endsWith("/t/2")));
  expect(pathsOf(after.images)).toEqual(["/both.jpg", "/own.jpg", "/plan-again.png", "/smaller.jpg"]);
  const { faces } = before.images[0];
  for (const image of after.images) expect(image).toMatchObject({ duplicateOf: null, faces });
  expect(await project.json("search", "zeppelin")).not.toEqual([]);

  const asked = club.log.length;
  await project.ok("replay", "miner");
  await project.ok("crawl", club.url(), club.url("/t/2"), "--refresh");
  await project.ok("import", "before.warc");
  expect(club.paths().slice(asked)).toContain("/t/3");
  expect(club.paths().slice(asked)).not.toContain("/t/2");
  expect(await project.dataset()).toEqual(after);
  for (const trace of traces) expect(filesHolding(project.data, trace)).toEqual([]);
});

test("an author's posts, images and vectors go, the others' stay, and the pages that hold them are listed", {
  tags: "tools",
}, async () => {
  const [club, project] = [await startClub(), await projectWithModels()];
  await project.ok("crawl", club.url(), ...CRAWL_FLAGS);
  await project.ok("index");
  const before = await project.rows("posts");
  const theirs = before.filter(({ author }) => author === "Marigold");

  expect(await project.json("forget", "--author", "marigold", "--site", "elsewhere.test")).toMatchObject({ posts: 0 });
  expect(await project.json("forget", "--author", " MARIGOLD")).toEqual({
    ...{ pages: 0, posts: 2, images: 2, sameThread: [] },
    stillHeldBy: ["/", "/t/2", "/t/3"].map(club.url),
  });
  const traces = ["zeppelin", "marzipan", sha256(club.files["/own.jpg"]), ...theirs.map(({ id }) => id)];
  for (const trace of traces) expect(filesHolding(project.data, trace)).toEqual([]);
  expect(filesHolding(project.data, "marigold"), "the erasure itself").toEqual([]);
  expect(await project.rows("posts")).toEqual(before.filter((post) => !theirs.includes(post)));
  expect(filesHolding(join(project.data, "blobs/posts"), "xylophone")).toEqual([
    join(project.data, "blobs/posts", `${urlId(club.url("/t/2"))}.json`),
  ]);
  const [found] = await project.json("search", "a musical instrument ripped the fabric");
  expect(found).toMatchObject({
    text: expect.stringContaining("xylophone"),
    matchedBy: expect.arrayContaining(["meaning"]),
  });

  club.routes["/new.jpg"] = reply(200, {}, await picture(9));
  club.routes["/t/5"] = clubPage("A later thread", [
    { id: 501, by: "Marigold", text: "I have built a second zeppelin kite over the winter.", images: ["/new.jpg"] },
    { id: 502, by: "quill", text: "It flies a good deal better than the first one did." },
  ]);
  await project.ok("replay", "miner");
  await project.ok("crawl", club.url("/t/5"));
  expect(await project.rows("posts")).toHaveLength(7);
  expect(club.paths()).not.toContain("/new.jpg");
  for (const trace of traces) expect(filesHolding(project.data, trace)).toEqual([]);
});

test("a site goes while workers run, and another site keeps the same pictures and is crawled on", {
  tags: "slow",
}, async () => {
  const [gone, kept, project] = [await startClub(), await startClub("127.0.0.2"), embeddedProject()];
  gone.routes["/t/3"] = gone.routes["/t/3"].replace("last winter", "in Ouagadougou");
  await project.ok("crawl", gone.url(), ...CRAWL_FLAGS);
  await project.ok("crawl", kept.url());
  const before = await project.dataset();
  const worker = project.start("run", "--metrics-port", "0");
  await expect.poll(() => worker.output.stderr, PATIENTLY).toContain("Metrics are at");

  expect(await project.json("forget", "--site", gone.site)).toMatchObject({ pages: 4, posts: 8, images: 6 });
  for (const trace of ["Ouagadougou", `${gone.site}/`]) expect(filesHolding(project.data, trace)).toEqual([]);
  const ofKept = (rows) => rows.filter(({ site }) => site === kept.site);
  const expected = {
    posts: ofKept(before.posts),
    images: ofKept(before.images),
    rejections: ofKept(before.rejections),
  };
  await expect.poll(project.dataset, PATIENTLY).toEqual(expected);

  const asked = gone.log.length;
  kept.routes["/t/9"] = kept.routes["/t/3"];
  expect((await project.run("seed", gone.url(), kept.url("/t/9"))).stderr).toContain("erased by gleaner forget");
  await expect.poll(() => project.rows("posts"), PATIENTLY).toHaveLength(10);
  expect((await project.json("status")).sites).toMatchObject([{ site: kept.site, pages: 5 }]);
  expect(gone.log).toHaveLength(asked);
});

test("a page that is erased before it is fetched is never asked for, and the crawl still ends complete", async () => {
  const [club, project] = [await startClub(), embeddedProject()];
  await project.ok("seed", club.url());
  expect(await project.ok("forget", "--url", club.url("/t/3"))).toContain("Nothing stored matches");
  const { sites } = await project.json("crawl", "--no-images", ...CRAWL_FLAGS);
  expect(sites).toMatchObject([{ state: "complete", posts: 6, failed: 0 }]);
  expect(club.paths()).not.toContain("/t/3");
});
