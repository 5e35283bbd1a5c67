import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { picture } from "../support/forum.ts";
import { embeddedProject } from "../support/gleaner.ts";
import { reply, startSite } from "../support/site.ts";
import { startMisbehavingSite } from "./misbehaving.ts";
import { board, FAST, reasonsAt, redirect, served, thread, threadsIn } from "./pages.ts";

test("a site with every kind of fault is crawled to its end, with each loss named", {
  tags: "slow",
  timeout: 240_000,
}, async () => {
  const { site, elsewhere, long, gone } = await startMisbehavingSite();
  const project = embeddedProject();
  const browser = join(project.folder, "browser");
  writeFileSync(browser, `#!/bin/sh\ntouch "${browser}.started"\n`, { mode: 0o755 });
  const flags = ["--retries", "0", "--timeout-seconds", "8", "--browser", browser, "--contact", "me@example.org"];
  expect((await project.json("crawl", site.url(), ...FAST, ...flags)).sites).toMatchObject([{ state: "complete" }]);
  const { posts, images, rejections } = await project.dataset();

  const kept =
    "alias base behind-base behind-noindex bom-é cp-’€ five for-others in-feed mapped-once mapped-plain mapped-twice nofollow noimageai pictures session yesterday";
  expect.soft(threadsIn(posts)).toEqual(kept.split(" "));
  expect
    .soft(posts.filter(({ text }) => text.includes("thread alias")).map(({ url }) => url))
    .toEqual(Array(3).fill(site.url("/t/alias")));
  const yesterday = new Date(Date.now() - 86_400_000).toISOString().slice(0, 10);
  expect.soft(posts.find(({ text }) => text.includes("thread yesterday")).date).toContain(`${yesterday}T16:25`);
  const reasons = reasonsAt(site, rejections);
  expect.soft(reasons).toMatchObject({
    "/t/away": "off-site",
    "/t/loop": "bad-redirect",
    "/t/drip": "timeout",
    "/t/huge": "too-large",
    "/t/bomb": "too-large",
    [long]: "url-too-long",
    "/t/members-only": "login-required",
    "/t/noindex": "noindex",
    "/t/behind-nofollow": "nofollow",
    "/t/noai": "noai",
    "/withheld.jpg": "noimageai",
    "/reserved.jpg": "noimageai",
    "/t/tdm-meta": "tdm-reserved",
    "/tdm/1": "tdm-reserved",
    "/t/signal": "content-signal",
    "/signalled/1": "content-signal",
    "/t/hidden?s=x": "robots-disallowed",
    "/events?year=2045": "trap",
    "/cut.jpg": "image-corrupt",
    ...Object.fromEntries(gone.map((path) => [path, "image-placeholder"])),
  });

  const byPath = Object.fromEntries(images.map((image) => [image.url.slice(site.origin.length), image]));
  expect
    .soft(Object.keys(byPath).sort())
    .toEqual([
      "/b.jpg",
      "/c_fill,w_1600/a.jpg",
      "/only.jpg",
      "/real.jpg",
      "/shapes-on-white.png",
      "/shapes.png",
      "/turned.jpg",
    ]);
  expect.soft(byPath["/turned.jpg"]).toMatchObject({ width: 200, height: 400 });
  expect.soft(byPath["/shapes.png"].phash).toBe(byPath["/shapes-on-white.png"].phash);

  const paths = site.paths();
  expect
    .soft(paths.filter((path) => /hidden|tdm\/|signalled|behind-nofollow|withheld|members\/|login|channel/.test(path)))
    .toEqual([]);
  expect.soft(paths.filter((path) => path.startsWith("/viewtopic"))).toEqual(["/viewtopic.php?t=5"]);
  expect.soft([elsewhere.log, existsSync(`${browser}.started`)]).toEqual([[], false]);
  expect
    .soft([...new Set(site.log.map(({ headers }) => headers["user-agent"]))])
    .toEqual([expect.stringMatching(/^gleaner\/\S+ \(\+me@example.org\)$/)]);

  await project.ok("replay", "miner");
  expect((await project.dataset()).posts).toEqual(posts);
  expect(site.paths()).toEqual(paths);
});

test("a challenge, a login wall and a ban in mid-crawl each end as blocked, and the next crawl finishes the job", async () => {
  const paths = Array.from({ length: 40 }, (_, at) => `/t/${at + 1}`);
  const open = (request, response) =>
    reply(200, {}, request.url === "/" ? board(paths) : thread(request.url))(request, response);
  const form = '<title>Log in</title><p>You must be logged in to read this.</p><form><input type="password"></form>';
  const walls = [
    ["challenge", reply(403, {}, "<title>Just a moment...</title>"), 5],
    ["forbidden", reply(403), 5],
    ["login-required", redirect("/users/sign_in"), 1],
    ["login-required", reply(200, {}, form), 1],
  ];
  let isOpen = false;
  const sites = [];
  for (const [at, [, wall, after]] of walls.entries()) {
    let asked = 0;
    const route = (...exchange) => (isOpen || ++asked <= after ? open : wall)(...exchange);
    sites.push(
      await startSite(Object.fromEntries(["/", ...paths].map((path) => [path, route])), { host: `127.0.0.${at + 1}` }),
    );
  }
  const project = embeddedProject();
  const { code, stdout } = await project.run("crawl", ...sites.map(({ url }) => url()), ...FAST, "--json");
  expect(JSON.parse(stdout).sites).toMatchObject(walls.map(([reason]) => ({ state: "blocked", trouble: { reason } })));
  expect([code, sites[0].log.length < 12, sites[1].log.length < 25]).toEqual([3, true, true]);
  isOpen = true;
  expect((await project.json("crawl")).sites).toMatchObject(
    walls.map(() => ({ state: "complete", posts: 120, failed: 0 })),
  );
});

test("a seed that is one board stays on it, and the user's filters and rewrites apply", async () => {
  const around =
    '<nav><a href="/">Home</a> <a href="/forums/boats.2/">Boats</a></nav><aside><a href="/threads/latest.9/">The latest from everywhere</a></aside>';
  const site = await startSite({
    "/forums/kites.1/": board(
      ["/threads/a.1/?from=board", "/threads/b.2/", "/threads/skip.5/"],
      `${around}<a rel="next" href="page-2">Next</a>`,
    ),
    "/forums/kites.1/page-2": board(["/mobile/threads/c.3/", "/threads/b.2/"], around),
    "/threads/a.1/": thread("a", {
      links: ["/threads/other.8/"],
      tail: '<a rel="next" href="page-2">Next</a>',
      images: ["http://ads.blocked.test/1.jpg"],
    }),
    "/threads/a.1/page-2": thread("a2").replaceAll("post-10", "post-20"),
    "/threads/b.2/": thread("b"),
    "/threads/c.3/": thread("c"),
    "/threads/skip.5/": thread("skip"),
  });
  const project = embeddedProject();
  const flags = [
    "--exclude",
    "/skip.*/",
    "--block-host",
    "blocked.test",
    "--rewrite",
    "/mobile/ => /",
    "--drop-parameter",
    "from",
  ];
  await project.ok("crawl", site.url("/forums/kites.1/"), ...FAST, ...flags);
  expect(site.paths().slice(2).sort()).toEqual(
    Object.keys(site.routes)
      .filter((path) => !path.includes("skip"))
      .sort(),
  );
  const rejections = await project.rows("rejections");
  expect(reasonsAt(site, rejections)).toMatchObject({
    "/threads/latest.9/": "out-of-scope",
    "/threads/skip.5/": "excluded",
  });
  expect(rejections.find(({ kind }) => kind === "image").reason).toBe("blocked-host");
  await project.ok("crawl", "--exclude", "");
  expect(threadsIn(await project.rows("posts"))).toEqual(["a", "a2", "b", "c", "skip"]);
});

test("a seed is an image by its bytes, whatever type it is served as", async () => {
  const types = ["binary/octet-stream", "application/octet-stream", "text/html", ""];
  const routes = { "/archive": served("application/octet-stream", Buffer.from("PK and more")) };
  for (const [at, type] of types.entries()) routes[`/object/${at}`] = served(type, await picture(at + 1));
  const site = await startSite(routes);
  const [archive, ...images] = Object.keys(routes).map((path) => site.url(path));
  const project = embeddedProject();
  await project.ok("crawl", archive, ...images, ...FAST);
  expect((await project.rows("images")).map(({ url }) => url).sort()).toEqual(images);
  expect(await project.rows("rejections")).toMatchObject([
    { url: archive, reason: "not-html", detail: "application/octet-stream" },
  ]);
});

test("a list of images on many hosts gives one row of summary, names what failed, and succeeds", async () => {
  const urls = [];
  for (let host = 1; host <= 6; host++) {
    const routes =
      host < 6
        ? {
            "/p.jpg": served("image/jpeg", await picture(host)),
            "/raw?id=1": served("image/jpeg", await picture(host + 10)),
          }
        : {};
    const site = await startSite(routes, { host: `127.0.0.${host}` });
    urls.push(site.url(host === 1 ? "/raw?id=1" : "/p.jpg"));
  }
  const project = embeddedProject();
  writeFileSync(join(project.folder, "images.txt"), urls.join("\r\n"));
  expect(await project.ok("crawl", "--seeds", "images.txt", ...FAST)).toMatch(
    /^site.*\nimages on 6 hosts +complete +0 +0 +5 .*\n +left out: not-found 1\n\n/,
  );
  expect((await project.rows("images")).map(({ url }) => url).sort()).toEqual(urls.slice(0, 5));
  expect(await project.rows("rejections")).toMatchObject([{ url: urls[5], reason: "not-found" }]);
});
