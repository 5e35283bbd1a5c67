// What users stored with a release opens whole in this build, and goes on from where it was left.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { stopStack } from "../../infra/stack/stack.ts";
import { projectWithModels } from "../search/models.ts";
import { startForum } from "../support/forum.ts";
import { commandOn, PATIENTLY } from "../support/gleaner.ts";
import { RELEASES } from "./releases.ts";

const THREADS = 15;
/** The threads are a binary tree, so with this one hanging, 8 of the 15 can be reached. */
const HANGING = "/t/2";
const ERASED_PAGE = "/t/7";
const ERASED_AUTHOR = "member1";
const KINDS = ["posts", "threads", "images", "pages", "rejections"];

async function erase(command, site) {
  await command.ok("forget", "--url", site.url(ERASED_PAGE));
  await command.ok("forget", "--author", ERASED_AUTHOR);
}

/** The release is killed with one request hanging, then erases a page and an author, and builds the vector index. */
async function halfCrawl(release, site) {
  const page = site.routes[HANGING];
  site.routes[HANGING] = () => {};
  const { child, ended } = release.start("crawl", site.url(), "--rate", "0", "--timeout-seconds", "600");
  await expect.poll(() => site.served().length, PATIENTLY).toBe(2 * 8 + 1);
  const progress = async () => {
    const { processors, sites } = await release.json("status");
    return { lagging: processors.filter(({ lag }) => lag > 0), images: sites[0].images, waiting: sites[0].waiting };
  };
  await expect.poll(progress, PATIENTLY).toEqual({ lagging: [], images: 8, waiting: 1 });
  child.kill("SIGKILL");
  await ended;
  site.routes[HANGING] = page;
  await erase(release, site);
  await release.ok("index");
}

async function contents(command) {
  const rows = {};
  for (const kind of KINDS) rows[kind] = await command.rows(kind);
  return {
    ...rows,
    sharedIds: (await command.rows("posts", "--share")).map(({ id, author }) => ({ id, author })),
    sites: (await command.json("status")).sites,
    // No post has this word, so only the stored vectors can find any.
    found: (await command.json("search", "sailing")).map(({ id }) => id),
  };
}

describe.each(RELEASES)("a project of format $format, made by $commit", ({ path }) => {
  test.for(["embedded", "on Kafka and S3"])(
    "%s, opens whole, resumes and replays",
    { timeout: 600_000 },
    async (where) => {
      const site = await startForum({ threads: THREADS, pictures: 1 });
      const current = await projectWithModels();
      Object.assign(current.env, { GLEANER_SESSION_SECONDS: "3", GLEANER_PARTITIONS: "2" });
      const release = commandOn(current, path("dist/cli/main.js"));
      const usesServers = where !== "embedded";
      onTestFinished(async () => void (await stopStack(join(current.data, "stack"), { signal: "SIGKILL" })));
      if (usesServers) await release.ok("up");
      await halfCrawl(release, site);
      const stored = await contents(release);
      expect(stored.posts).toHaveLength(2 * 7);
      expect(stored.images).toHaveLength(7);
      expect(stored.found).not.toEqual([]);
      if (usesServers) await release.ok("down");

      if (usesServers) await current.ok("up");
      expect(await contents(current), "with the release's caches").toMatchObject(stored);
      rmSync(join(current.data, "views"), { recursive: true });
      expect(await contents(current), "from the log alone").toMatchObject(stored);

      const askedBefore = new Set(site.served());
      site.log.length = 0;
      await current.ok("crawl");
      expect(site.served().filter((each) => askedBefore.has(each))).toEqual([HANGING]);

      const fresh = await projectWithModels();
      await fresh.ok("crawl", site.url(), "--rate", "0");
      await erase(fresh, site);
      const whole = await fresh.dataset();
      expect(whole.posts).toHaveLength(2 * (THREADS - 1));
      expect(await current.dataset(), "after resuming").toEqual(whole);

      site.log.length = 0;
      for (const command of [current, fresh]) await command.ok("replay", "miner", "--keywords", "kites");
      const narrowed = await fresh.dataset();
      expect(narrowed.posts).toHaveLength(2 * 5);
      expect(await current.dataset(), "after a replay").toEqual(narrowed);
      expect(site.paths()).toEqual([]);
    },
  );
});
