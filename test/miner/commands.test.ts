import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { launch, MAIN } from "../support/gleaner.ts";
import { scratch } from "../support/scratch.ts";
import { reply, startSite } from "../support/site.ts";
import { document, essentials, ORIGIN, PARAGRAPHS, POSTS, thread } from "./pages.ts";

const gleaner = (args, input = "") => launch(process.execPath, [MAIN, ...args], { input }).ended;

function file(name, text) {
  const path = join(scratch(), name);
  writeFileSync(path, text);
  return path;
}

const mineFile = (...flags) => gleaner(["mine", file("page.html", thread()), "--url", `${ORIGIN}/t/1`, ...flags]);

test("mine prints a file's posts, or why each way did or did not find them", async () => {
  expect(essentials(JSON.parse((await mineFile()).stdout).posts)).toEqual(essentials(POSTS));
  const { stdout } = await mineFile("--explain");
  expect(stdout).toMatch(/engine +not used +no known engine/);
  expect(stdout).toMatch(/induction +used +3 × div\.words/);
});

test("mine --jsonl answers each good line, and names each bad one", async () => {
  const good = JSON.stringify({ id: 7, url: `${ORIGIN}/t/1`, html: thread() });
  const { code, stdout, stderr } = await gleaner(
    ["mine", "--jsonl"],
    `{oops\n{"url":"ftp://a","html":""}\n\n${good}\r\n`,
  );
  expect(JSON.parse(stdout)).toMatchObject({ id: 7, posts: POSTS.map(({ text }) => ({ text })) });
  expect(stderr).toMatch(/Line 1 .*not JSON[\s\S]*Line 2 .*http or https/);
  expect(code).toBe(1);
});

test("mine URL obeys robots.txt on every hop", async () => {
  const site = await startSite({
    "/robots.txt": reply(200, {}, "User-agent: *\nDisallow: /secret"),
    "/old": reply(302, { location: "/secret" }),
    "*": thread(),
  });
  expect(JSON.parse((await gleaner(["mine", site.url("/t/1"), "--rate", "0"])).stdout).posts).toHaveLength(3);
  expect((await gleaner(["mine", site.url("/old"), "--rate", "0"])).stderr).toContain("robots-disallowed");
  expect(site.paths()).not.toContain("/secret");
});

test.for(["mine", "learn"])("%s asks nothing of a host in --block-host", async (command) => {
  const site = await startSite({ "*": thread() });
  const { code, stderr } = await gleaner([command, site.url("/t/1"), "--block-host", "127.0.0.1"]);
  expect([code, stderr, site.paths()]).toEqual([1, expect.stringContaining("blocked-host"), []]);
});

test("learn samples a site at its pace, and prints a config file that mines a page it has not seen", async () => {
  const index = [1, 2, 3, 4].map((at) => `<li><a href="/t/${at}">A thread about bread, number ${at}</a></li>`);
  const site = await startSite({
    "/": document(`<ul>${index.join("")}</ul><a href="/logout">Leave</a>`),
    "/t/1": thread(),
    "/t/3": thread(),
    "/t/4": thread(),
  });
  const { stdout, code } = await gleaner(["learn", site.url(), "--rate", "10"]);
  expect([code, site.paths()]).toEqual([0, ["/robots.txt", "/", "/t/1", "/t/2", "/t/3", "/t/4"]]);
  for (const [at, request] of site.log.slice(1).entries()) expect(request.at - site.log[at].at).toBeGreaterThan(90);
  expect(stdout).toContain("9 of the 9 posts");

  const lone = { ...POSTS[1], text: PARAGRAPHS[0] };
  const mined = await gleaner(
    ["mine", "-", "--url", site.url("/t/9"), "--config", file("gleaner.yaml", stdout)],
    thread([lone]),
  );
  const { posts } = JSON.parse(mined.stdout);
  expect([essentials(posts), posts[0].foundBy]).toEqual([essentials([lone]), "recipe"]);
});

test("a recipe overrules what the miner would choose", async () => {
  const recipe = { post: ".entry", body: ".signature", author: ".when a", title: "nav a" };
  const { title, posts } = JSON.parse(
    (await mineFile("--recipes", JSON.stringify({ "www.Forum.test": recipe }))).stdout,
  );
  expect([title, posts[0].text, posts[0].author]).toEqual(["Home", "Baking since 9041", "#"]);
});

test("a user's module gets a DOM, and the other ways take over when it returns null", async () => {
  const own = `export default (document) => [...document.querySelectorAll(".signature")].map((node) => ({ text: node.textContent, date: "2 May 2020" }));`;
  const { posts } = JSON.parse((await mineFile("--miner-module", file("own.mjs", own))).stdout);
  expect(posts[2]).toMatchObject({ text: "Baking since 9112", date: "2020-05-02", foundBy: "module" });
  const passing = await mineFile("--miner-module", file("own.mjs", "export default () => null;"));
  expect(JSON.parse(passing.stdout).posts[0].foundBy).toBe("induction");
});

test.for([
  [["--recipes", '{"a.test":{"body":"div[["}}'], /"div\[\[" is not a CSS selector/],
  [["--recipes", '{"a.test":{"post":"div"}}'], /body/],
  [["--without", "magic"], /--without has "magic"/],
  [["--miner-module", "absent.mjs"], /absent\.mjs cannot be loaded/],
])("mine %j fails with one clear line", async ([flags, message]) => {
  const { code, stderr } = await mineFile(...flags);
  expect([code, stderr.trim().split("\n")]).toEqual([1, [expect.stringMatching(message)]]);
});
