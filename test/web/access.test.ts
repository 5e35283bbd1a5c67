import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { picture } from "../support/forum.ts";
import { embeddedProject } from "../support/gleaner.ts";
import { needShared } from "../support/shared.ts";
import { reply, startSite } from "../support/site.ts";
import { board, FAST, redirect, served, thread, threadsIn } from "./pages.ts";

test("cookies and headers open a members' forum, mark its posts, and reach no other host, file or message", {
  tags: "slow",
}, async () => {
  const cdn = await startSite({ "*": served("image/jpeg", await picture(1)) }, { host: "127.0.0.2" });
  const forMembers = (html) => (request, response) => {
    const isMember =
      /session=SECRET-[12]/.test(request.headers.cookie) && request.headers["x-api-key"] === "SECRET-key";
    (isMember ? reply(200, { "set-cookie": "session=SECRET-2; Path=/" }, html) : redirect("/login"))(request, response);
  };
  const site = await startSite({
    "/": board(["/t/1", "/t/2"]),
    "/t/1": forMembers(thread("one", { images: ["/moved.jpg"] })),
    "/t/2": forMembers(thread("two")),
    "/moved.jpg": redirect(cdn.url("/1.jpg")),
  });
  const project = embeddedProject();
  writeFileSync(join(project.folder, "seeds.txt"), `# [CDN] ${cdn.site}\n${site.url()}\n`);
  const guest = await project.run("crawl", "--seeds", "seeds.txt", ...FAST);
  expect([guest.code, guest.stdout]).toEqual([3, expect.stringMatching(/blocked.*login-required.*--cookies/s)]);

  writeFileSync(join(project.folder, "cookies.txt"), "#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tSECRET-1\r\n");
  writeFileSync(
    join(project.folder, "gleaner.yaml"),
    `cookies: cookies.txt\nheaders:\n  "${site.site}":\n    X-Api-Key: SECRET-key\n`,
  );
  const member = await project.run("crawl", "--config", "gleaner.yaml", "--log-level", "debug");
  const posts = await project.rows("posts");
  expect([member.code, threadsIn(posts), posts.every(({ signedIn }) => signedIn)]).toEqual([0, ["one", "two"], true]);
  expect(site.log.find(({ path }) => path === "/moved.jpg").headers.cookie).toBe("session=SECRET-2");
  expect(cdn.paths()).toContain("/1.jpg");

  expect(await project.ok("mine", site.url("/t/2"), "--config", "gleaner.yaml", ...FAST)).toContain("thread two");

  const files = readdirSync(project.data, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const stored = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1"));
  const refused = await project.run("crawl", "--headers", '{"a.test": "X-Key: SECRET"}');
  const seen = [...stored, ...[member, refused, cdn.log].map((each) => JSON.stringify(each))];
  expect([refused.code > 0, seen.filter((text) => text.includes("SECRET")).length]).toEqual([true, 0]);
});

test("a seeded image that took the user's headers is marked, and --share leaves it out", async (context) => {
  const start = async (number, host) => startSite({ "/a.jpg": served("image/jpeg", await picture(number)) }, { host });
  const [closed, open] = [await start(1, "127.0.0.1"), await start(2, "127.0.0.2")];
  const project = embeddedProject();
  const headers = JSON.stringify({ [closed.site]: { "X-Api-Key": "key" } });
  await project.ok("crawl", closed.url("/a.jpg"), open.url("/a.jpg"), "--headers", headers, ...FAST);
  expect((await project.rows("images")).map(({ signedIn }) => signedIn)).toEqual([true, false]);
  needShared(context);
  expect(await project.rows("images", "--share")).toMatchObject([{ signedIn: false }]);
});
