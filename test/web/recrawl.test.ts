import { expect, test } from "vitest";
import { sha256 } from "../../schemas/ids.ts";
import { embeddedProject, PATIENTLY } from "../support/gleaner.ts";
import { reply, startSite } from "../support/site.ts";
import { board, FAST, served, sitemap, thread, threadsIn } from "./pages.ts";

const tagged = (html) => (request, response) => {
  const etag = `"${sha256(html)}"`;
  (request.headers["if-none-match"] === etag ? reply(304) : reply(200, { etag }, html))(request, response);
};

test("a refresh of an unchanged site asks little, and one of a changed site counts what was added, changed and removed", async () => {
  const names = ["same", "replied", "deleted", "edited", "down", "gone"];
  const site = await startSite(Object.fromEntries(names.map((name) => [`/t/${name}`, tagged(thread(name))])));
  const dated = (dates) =>
    served("text/xml", sitemap(Object.entries(dates).map(([name, date]) => [site.url(`/t/${name}`), date])));
  const old = "2024-06-01T00:00:00Z";
  site.routes["/"] = board(names.map((name) => `/t/${name}`));
  site.routes["/sitemap.xml"] = dated({ same: old, replied: old, deleted: old });
  const project = embeddedProject();
  await project.ok("crawl", site.url(), ...FAST, "--max-pages", "8");
  const before = await project.rows("posts");

  site.log.length = 0;
  expect((await project.json("crawl", "--refresh")).sites).toMatchObject([
    { pages: 7, changes: { added: 0, changed: 0, removed: 0 } },
  ]);
  expect(site.paths().sort()).toEqual(["/", "/sitemap.xml", "/t/down", "/t/edited", "/t/gone"]);
  expect(site.log.filter(({ headers }) => headers["if-none-match"])).toHaveLength(3);
  expect(await project.rows("posts")).toEqual(before);

  Object.assign(site.routes, {
    "/sitemap.xml": dated({ same: old, replied: "2024-06-02T00:00:00Z", fresh: old }),
    "/t/fresh": thread("fresh"),
    "/t/replied": tagged(thread("replied", { posts: 4 })),
    "/t/edited": tagged(thread("edited").replace("remark 1", "the amended remark")),
    "/t/down":
      "<title>Maintenance</title><h1>Back soon</h1><p>We are upgrading the forum and will be back within the hour. Thank you for your patience.</p>",
    "/t/deleted": reply(404),
    "/t/gone": reply(410),
  });
  expect(await project.ok("crawl", "--refresh")).toContain("posts: 4 added, 1 changed, 6 removed");
  const after = await project.rows("posts");
  expect([threadsIn(after), after.length]).toEqual([["down", "edited", "fresh", "replied", "same"], 16]);
  await project.ok("replay", "miner");
  expect(await project.rows("posts")).toEqual(after);
});

test("--watch finds a new reply once, and --retry-failed asks for nothing but what failed", {
  tags: "slow",
}, async () => {
  const site = await startSite({
    "/": board(["/t/1", "/t/2", "/t/3"]),
    "/t/1": reply(500),
    "/t/2": thread("two"),
    "/t/3": thread("three"),
  });
  const project = embeddedProject();
  const limits = ["--max-pages", "2", "--retries", "0", "--host-concurrency", "1"];
  expect((await project.json("crawl", site.url(), ...FAST, ...limits)).sites).toMatchObject([
    { failed: 1, waiting: 1 },
  ]);
  site.routes["/t/1"] = thread("one");
  site.log.length = 0;
  await project.ok("crawl", "--retry-failed", "--max-pages", "none");
  expect(site.paths()).toEqual(["/t/1"]);

  const { child, output, ended } = project.start("crawl", "--watch", "1s");
  await expect.poll(() => output.stdout, PATIENTLY).toContain("posts: 3 added");
  site.routes["/t/2"] = thread("two", { posts: 4 });
  await expect.poll(() => output.stdout, PATIENTLY).toMatch(/posts: 1 added.*posts: 0 added/s);
  child.kill("SIGINT");
  await ended;
  expect(await project.rows("posts")).toHaveLength(10);
});
