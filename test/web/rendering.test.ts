import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../../connectors/browser/chromium.ts";
import { BrowserPool } from "../../connectors/browser/pool.ts";
import { picture } from "../support/forum.ts";
import { embeddedProject } from "../support/gleaner.ts";
import { startSite } from "../support/site.ts";
import { board, FAST, reasonsAt, served, thread, threadsIn } from "./pages.ts";

const SHELL =
  '<!doctype html><title>Forum</title><link rel="stylesheet" href="/app.css"><div id="root"></div><script src="/app.js"></script>';

async function startShellForum() {
  const outsider = await startSite({ "*": "<p>Not for pages to reach" }, { host: "127.0.0.2" });
  const names = ["a", "b", "c", "d", "e"];
  const script = `
    for (const url of ["/secret/data", "${outsider.url("/fetch")}", "/hop"]) fetch(url).catch(() => {});
    fetch("/api/seen", { method: "POST" }).catch(() => {});
    new WebSocket("ws://${outsider.site}/socket");
    document.head.innerHTML += '<link rel="preconnect" href="${outsider.origin}"><link rel="prefetch" href="${outsider.url("/prefetch")}">';
    new FontFace("f", "url(/font.woff2)").load().catch(() => {});
    fetch("/api" + location.pathname).then((answer) => answer.text()).then((html) =>
      setTimeout(() => { document.body.innerHTML = html; }, location.pathname === "/t/e" ? 1500 : 0));
    if (location.pathname === "/t/e") document.body.append("This thread is on its way. ".repeat(20));`;
  const site = await startSite({
    "/robots.txt": served("text/plain", "User-agent: *\nDisallow: /secret"),
    "/app.js": served("text/javascript", script),
    "/hop": (_, response) => response.writeHead(302, { location: outsider.url("/hop") }).end(),
    "/1.jpg": served("image/jpeg", await picture(1)),
    "/": SHELL,
    "/api/": board(names.map((name) => `/t/${name}`)),
    ...Object.fromEntries(names.map((name) => [`/t/${name}`, SHELL])),
    ...Object.fromEntries(
      names.map((name) => [`/api/t/${name}`, thread(name, { images: name === "a" ? ["/1.jpg"] : [] })]),
    ),
  });
  return { site, outsider, names };
}

test("a forum that is only a script is mined in Chromium, under robots.txt and the address guard", {
  tags: "tools",
  timeout: 300_000,
}, async () => {
  const { site, outsider, names } = await startShellForum();
  const project = embeddedProject();
  writeFileSync(join(project.folder, "gleaner.yaml"), `recipes:\n  "${site.site}":\n    wait: .post, .row\n`);
  const { sites } = await project.json("crawl", site.url(), ...FAST, "--config", "gleaner.yaml");
  expect(sites).toMatchObject([{ state: "complete", pages: 6, posts: 15, images: 1, rejections: { listing: 1 } }]);
  expect(threadsIn(await project.rows("posts"))).toEqual(names);
  expect(site.paths().filter((path) => /secret|seen|font|css/.test(path))).toEqual([]);
  expect(site.paths().filter((path) => /app.js|jpg/.test(path))).toEqual(["/app.js", "/1.jpg"]);
  expect(outsider.log).toEqual([]);
});

test("with no browser the crawl says once how to get one, and goes on", async () => {
  const site = await startSite({
    "/": board(["/t/1", "/t/2", "/t/3"]),
    "/t/1": SHELL,
    "/t/2": SHELL,
    "/t/3": thread("static"),
  });
  const project = embeddedProject();
  const { code, stderr } = await project.run("crawl", site.url(), ...FAST, "--browser", "none-such");
  expect([code, stderr.match(/Install Chromium/g).length]).toEqual([0, 1]);
  expect(threadsIn(await project.rows("posts"))).toEqual(["static"]);
  expect(reasonsAt(site, await project.rows("rejections"))).toMatchObject({
    "/t/1": "no-browser",
    "/t/2": "no-browser",
  });
});

test("one browser serves page after page, a script's redirect is reported, and a dead browser is replaced", {
  tags: "tools",
  timeout: 300_000,
}, async () => {
  const launched = [];
  const pool = new BrowserPool(null, console.warn, async (program) => {
    launched.push(await launchChromium(program));
    return launched.at(-1);
  });
  onTestFinished(() => pool.close());
  const job = {
    url: "http://a.test/",
    userAgent: "gleaner",
    fetch: async () => null,
    signal: new AbortController().signal,
  };
  const render = (script) => pool.render({ ...job, html: `<p>${"Some words. ".repeat(20)}<script>${script}</script>` });
  expect((await render("new Image().src = '/bg' + '.png'")).html).toContain('["http://a.test/bg.png"]');
  expect(await render("location = '/next'")).toEqual({ location: "http://a.test/next" });
  expect(launched).toHaveLength(1);
  await launched[0].close();
  expect((await render("document.write(6 * 7)")).html).toContain("42");
  expect(launched).toHaveLength(2);
});
