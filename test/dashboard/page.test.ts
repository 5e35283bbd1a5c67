/** @module-tag tools */
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { DEMO_FACTS } from "../../seeds/demo/facts.ts";
import { picture, startForum, threadPage } from "../support/forum.ts";
import { embeddedProject, PATIENTLY } from "../support/gleaner.ts";
import { hasShared } from "../support/shared.ts";
import { reply, startSite } from "../support/site.ts";
import { openPage, textsOf } from "./browser.ts";
import { serve } from "./serving.ts";

const tab = (page, name) => page.getByRole("navigation", { name: "Views" }).getByRole("link", { name }).click();
const press = (page, name) => page.getByRole("button", { name, exact: true }).last().click();
const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
const untilReported = (ui) => expect.poll(() => ui.output.stderr, PATIENTLY).toContain("stays open");

describe("in Chromium", () => {
  test("every view shows the demo's facts, by keyboard too, and an export downloads", async () => {
    const project = embeddedProject();
    const ui = await serve(project, "demo", "--ui");
    const page = await openPage(ui);
    await untilReported(ui);
    const { pages, posts, threads, images, duplicates } = DEMO_FACTS;
    const faces = hasShared ? DEMO_FACTS.faces : 0;
    const rejections = await project.rows("rejections");
    await textsOf(page.locator(".tiles b")).toEqual(
      [1, pages, posts, images, duplicates, faces, rejections.length, 0].map(String),
    );
    await textsOf(page.locator(".graph .name")).toEqual((await ui.get("status")).stages.map(({ name }) => name));

    await page.keyboard.press("Tab");
    await textsOf(page.locator(":focus")).toEqual(["Skip to the content"]);
    for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await textsOf(page.locator(".excerpts a")).toHaveLength(threads);
    await page.keyboard.press("/");
    await page.keyboard.type("flysheet");
    await page.keyboard.press("Enter");
    await textsOf(page.locator(".excerpts mark")).toContain("flysheet");
    for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await textsOf(page.locator(".post:focus .text")).toEqual([expect.stringContaining("flysheet")]);
    expect(await page.locator("blockquote").count()).toBeGreaterThan(0);
    await page.goBack();
    await expect.poll(() => page.getByRole("searchbox").inputValue(), PATIENTLY).toBe("flysheet");

    await tab(page, "Sites");
    await textsOf(page.locator("tbody .state")).toEqual(["complete"]);

    await tab(page, "Images");
    await textsOf(page.locator(".picture")).toHaveLength(images - duplicates);
    const areLoaded = () => [...document.querySelectorAll(".picture img")].every((image) => image.naturalWidth > 0);
    await expect.poll(() => page.evaluate(areLoaded), PATIENTLY).toBe(true);
    expect(await page.locator(".face").count()).toBe(faces);
    await press(page, "With duplicates");
    await textsOf(page.locator(".picture .badge")).toEqual(["1 copy", "1 copy"]);
    await page.locator(".picture").first().press("Enter");
    await textsOf(page.locator("dialog .caption")).toEqual([
      expect.stringMatching(/^original/),
      expect.stringMatching(/copy/),
    ]);
    await page.keyboard.press("Escape");
    await textsOf(page.locator(".picture:focus")).toHaveLength(1);

    await tab(page, "Rejections");
    await page.getByRole("link", { name: "not-found" }).click();
    await textsOf(page.locator(".rejected a")).toEqual([expect.stringContaining(DEMO_FACTS.deadPath)]);

    await press(page, "Export");
    await page.getByLabel("Format").selectOption("csv");
    await page.getByLabel("Since").fill("last week");
    await press(page, "Download");
    await textsOf(page.getByRole("alert")).toEqual([expect.stringContaining("expected a date")]);
    await page.getByLabel("Since").fill("2024-06");
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download")]);
    expect(download.suggestedFilename()).toBe("posts.csv");
    expect(readFileSync(await download.path(), "utf8")).toBe(
      await project.ok("export", "posts", "--format", "csv", "--since", "2024-06"),
    );

    const ground = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await ground();
    await page.emulateMedia({ colorScheme: "dark" });
    expect(await ground()).not.toBe(light);
    await page.setViewportSize({ width: 360, height: 700 });
    for (const name of ["Overview", "Sites", "Posts", "Images", "Rejections", "Dead letters"]) {
      await tab(page, name);
      await textsOf(page.locator("h1, .loading")).toEqual([name]);
      expect(await overflow(page), name).toBeLessThanOrEqual(0);
    }

    ui.child.kill("SIGINT");
    expect((await ui.ended).code).toBe(0);
    await textsOf(page.getByRole("alert").first()).toEqual([expect.stringContaining("does not answer")]);
  });

  test("hostile text stays text, and nothing is asked of the site that it came from", async () => {
    const site = await startSite();
    const hostile = `</p><script>alert(1)</script><img src="${site.url("/beacon")}" onerror="alert(2)"><svg/onload=alert(3)>`;
    const escaped = hostile.replaceAll("<", "&lt;").replaceAll('"', "&quot;");
    const long = `${"W".repeat(3000)} \u202eright to left, and Z${"\u0301".repeat(200)} as well`;
    const posts = [
      { id: 1, text: `Marmalade is what I came here to ask about, and nothing else. ${escaped}`, images: ["/a.jpg"] },
      { id: 2, text: `Here is a reply with a very long word in the middle of it: ${long}` },
      { id: 3, text: 'A third one, which <a href="javascript:alert(4)">links</a> to a script instead of a page.' },
    ];
    site.routes["/"] = threadPage(escaped, posts, ["/t/2?x=%22%3E%3Cscript%3E"])
      .replace(">member1<", ">&lt;b onclick=x&gt;me<")
      .replace("Picture of post 1", escaped);
    site.routes["/a.jpg"] = reply(200, { "content-type": "image/jpeg" }, await picture(1));
    site.routes["/t/2"] = reply(200, { "content-type": "<script>alert(5)</script>" }, "\0\x01");
    const project = embeddedProject();
    const ui = await serve(project, "crawl", site.url(), "--rate", "0", "--ui");
    await untilReported(ui);
    const asked = site.log.length;
    const page = await openPage(ui, { viewport: { width: 390, height: 800 } });
    const expectInert = async () => {
      expect(await page.locator("body :is(script, [onerror], [onload], [onclick], [href^=javascript])").count()).toBe(
        0,
      );
      expect(await overflow(page)).toBeLessThanOrEqual(0);
    };

    await tab(page, "Posts");
    await textsOf(page.locator(".excerpts p")).toEqual([expect.stringContaining(hostile)]);
    await page.getByRole("searchbox").fill('marmalade <script> ( [ * \\ "');
    await press(page, "Search");
    await textsOf(page.locator("mark")).toContain("Marmalade");
    await expectInert();
    await page.locator(".excerpts a").first().click();
    await textsOf(page.locator(".post .text")).toEqual((await project.rows("posts")).map(({ text }) => text));
    await textsOf(page.locator("h1")).toEqual([expect.stringContaining("<script>alert(1)")]);
    await textsOf(page.locator(".author")).toContain("<b onclick=x>me");
    await expectInert();
    await page.locator(".picture").click();
    await textsOf(page.locator("dialog h2")).toEqual([hostile]);
    await expectInert();
    await page.goto(`${ui.origin}/#/rejections?site=${site.site}`);
    await textsOf(page.locator(".rejected a")).toEqual([expect.stringContaining("script")]);
    await expectInert();
    expect(site.log).toHaveLength(asked);

    // Nor can that site's page, on another port of the same host, read from the dashboard or act on it.
    const [{ sha256 }] = await project.rows("images");
    const foreign = await page.context().browser().newPage();
    site.routes["/foreign"] = "<p>Hello</p>";
    await foreign.goto(site.url("/foreign"));
    const couldSee = await foreign.evaluate(
      async ([origin, sha256, text]) => {
        await fetch(`${origin}/api/seeds`, { method: "POST", mode: "no-cors", body: JSON.stringify({ text }) }).catch(
          () => {},
        );
        return Object.assign(new Image(), { src: `${origin}/images/${sha256}` })
          .decode()
          .then(
            () => true,
            () => false,
          );
      },
      [ui.origin, sha256, site.url("/planted")],
    );
    expect(couldSee).toBe(false);
    expect((await ui.get("status")).stages[0]).toMatchObject({ name: "intake", done: 1, lag: 0 });
  });

  test("from an empty project, seeds start a crawl that can be paused, resumed and replayed", async () => {
    const forum = await startForum({ threads: 8, pictures: 1 });
    const stranger = await startSite({ "/": "<p>Private</p>" });
    const last = forum.routes["/t/1"];
    let answer = null;
    const held = new Promise((resolve) => {
      answer = resolve;
    });
    forum.routes["/t/1"] = (...exchange) => held.then(() => reply(200, {}, last)(...exchange));
    const project = embeddedProject();
    const token = "a-token-for-this-test";
    const ui = await serve(project, "ui", "--rate", "0", "--allow-host", forum.site, "--ui-token", token);
    const page = await openPage(ui);
    expect(page.url()).not.toContain(token);
    await textsOf(page.locator(".notice")).toEqual([expect.stringContaining("This project is empty")]);

    await press(page, "Add seeds");
    await page.getByLabel("One URL a line").fill(`${forum.url()}\nftp://a.test/`);
    await press(page, "Add seeds");
    await textsOf(page.getByRole("alert")).toEqual([expect.stringMatching(/^Line 2.*not an http or https URL/)]);
    await page.getByLabel("One URL a line").fill(`${forum.url()}\n\n${stranger.url()}`);
    await press(page, "Add seeds");
    await textsOf(page.locator(".toast")).toEqual(["Added 2 seeds. The crawl has started here."]);
    await tab(page, "Sites");
    const row = page.getByRole("row", { name: forum.site });
    await expect.poll(forum.paths, PATIENTLY).toContain("/t/1");
    await press(page, `Pause ${forum.site}`);
    await textsOf(row.locator(".state")).toEqual(["paused"]);
    await textsOf(page.locator(".activity")).toEqual(["not running"]);
    answer();
    expect((await project.run("crawl")).stdout).toContain(`${forum.site}  paused`);
    expect(forum.paths()).not.toContain("/t/3");
    await press(page, `Resume ${forum.site}`);
    await textsOf(row.locator(".state")).toEqual(["complete"]);
    await textsOf(row.locator("[data-label=Posts]")).toEqual(["24"]);
    await textsOf(page.getByRole("row", { name: stranger.site })).toEqual([expect.stringContaining("private-address")]);
    expect(stranger.log).toEqual([]);
    await textsOf(page.locator(".activity")).toEqual(["not running"]);

    const requests = forum.log.length;
    await tab(page, "Overview");
    await press(page, "Replay miner…");
    await press(page, "Replay miner");
    await textsOf(page.locator(".toast")).toEqual(["Replaying miner here."]);
    await textsOf(page.getByRole("row", { name: /^miner/ }).locator(".badge")).toEqual(["caught up"]);
    await textsOf(page.locator(".activity")).toEqual(["not running"]);
    expect(forum.log).toHaveLength(requests);
  });

  test("a dead letter shows its error, and is gone after a replay once its cause is mended", async () => {
    const forum = await startForum({ threads: 1 });
    const project = embeddedProject();
    const [module, broken] = ["miner.mjs", "broken"].map((name) => join(project.folder, name));
    writeFileSync(broken, "");
    writeFileSync(
      module,
      `import { existsSync } from "node:fs";
       export default () => { if (existsSync(${JSON.stringify(broken)})) throw new Error("<i>out of jam</i>"); return null; };`,
    );
    const ui = await serve(project, "crawl", forum.url(), "--rate", "0", "--miner-module", module, "--ui");
    const page = await openPage(ui);
    await untilReported(ui);
    await tab(page, "Dead letters");
    await textsOf(page.locator(".rejected p")).toEqual([expect.stringMatching(/^miner: .*<i>out of jam<\/i>/)]);
    rmSync(broken);
    await press(page, "Replay dead-letters…");
    await press(page, "Replay dead-letters");
    await textsOf(page.locator(".empty")).toEqual(["There are no dead letters."]);
    await ui.untilIdle();
    expect(await project.rows("posts")).toHaveLength(3);
  });
});
