import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { DEMO_FACTS } from "../../seeds/demo/serve.ts";
import { seededRandom, startForum } from "../support/forum.ts";
import { embeddedProject, PATIENTLY } from "../support/gleaner.ts";
import { hasShared } from "../support/shared.ts";

const FAST = ["--rate", "0"];

async function undisturbed(site, ...flags) {
  const project = embeddedProject();
  await project.ok("crawl", site.url(), ...FAST, ...flags);
  site.log.length = 0;
  return project.dataset();
}

/** The design's promises, through the built command, on whichever log and blob store `newProject` uses. */
export function promises(newProject, { kills }) {
  test("the demo finds all that its forum holds, and a second run finds nothing to add", async () => {
    const project = newProject();
    const { pages, posts, images, duplicates, faces } = DEMO_FACTS;
    const expected = { state: "complete", pages, posts, images, duplicates, faces: hasShared ? faces : 0 };
    expect((await project.json("demo")).sites).toMatchObject([
      { ...expected, rejections: { "not-found": 1, "robots-disallowed": 1 } },
    ]);
    expect((await project.json("demo")).sites).toMatchObject([{ ...expected, pagesPerSecond: null }]);
    expect([(await project.rows("posts")).length, (await project.rows("pages")).length]).toEqual([posts, pages]);
  });

  test("replaying with other keywords gives what a fresh crawl would, narrower and wider, and asks the site nothing", async () => {
    const site = await startForum({ threads: 12, pictures: 1 });
    const fresh = {};
    for (const keywords of ["kites", "kites,boats", ""])
      fresh[keywords] = await undisturbed(site, "--keywords", keywords);
    expect(Object.values(fresh).map(({ posts }) => posts.length)).toEqual([12, 24, 36]);

    const project = newProject();
    await project.ok("crawl", site.url(), ...FAST, "--keywords", "kites,boats");
    site.log.length = 0;
    await project.ok("replay", "miner", "--keywords", "kites");
    expect(await project.dataset()).toEqual(fresh.kites);
    const { sites } = await project.json("replay", "miner", "--keywords", "");
    expect((await project.dataset()).posts).toEqual(fresh[""].posts);
    expect([site.paths(), sites[0].parked]).toEqual([[], 4]);

    await project.ok("crawl");
    expect(await project.dataset()).toEqual(fresh[""]);
    expect(site.paths().sort()).toEqual([11, 2, 5, 8].map((number) => `/pictures/${number}.jpg`));
  });

  test("after kill -9 at random moments, the same command finishes with the same rows", async () => {
    const site = await startForum({ threads: 150, pictures: 1 });
    const expected = await undisturbed(site);
    expect([expected.posts.length, expected.images.length]).toEqual([450, 150]);
    const project = newProject({ GLEANER_SESSION_SECONDS: "3" });
    const random = seededRandom(kills);
    for (let kill = 0; kill < kills; kill++) {
      const { child, ended } = project.start("crawl", site.url(), ...FAST);
      // The first kill lands in start-up, and the others at a random point of the work.
      const requests = site.log.length + (random() * site.size) / kills;
      if (kill > 0) await expect.poll(() => site.log.length, { ...PATIENTLY, interval: 2 }).toBeGreaterThan(requests);
      await sleep(random() * (kill > 0 ? 20 : 900));
      child.kill("SIGKILL");
      await ended;
      if (new Set(site.served()).size === site.size) break;
    }
    await project.ok("crawl", site.url(), ...FAST);
    expect(await project.dataset()).toEqual(expected);
  });

  test("Ctrl-C drains and exits, even with a request hanging, and the next run fetches nothing twice", async () => {
    const site = await startForum({ threads: 60 });
    const expected = await undisturbed(site);
    const page = site.routes["/t/2"];
    site.routes["/t/2"] = () => {};
    const project = newProject();
    const { child, ended } = project.start("crawl", site.url(), "--rate", "20", "--timeout-seconds", "600");
    await expect.poll(() => site.served().length, PATIENTLY).toBeGreaterThan(10);
    child.kill("SIGINT");
    const { code, stderr } = await ended;
    expect([code, /not finish/.test(stderr)]).toEqual([130, false]);

    site.routes["/t/2"] = page;
    await project.ok("crawl", ...FAST);
    expect(await project.dataset()).toEqual(expected);
    expect(site.served().filter((path, at, all) => all.indexOf(path) !== at)).toEqual(["/t/2"]);
  });
}
