import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { EmbeddedLog } from "../../connectors/log/embedded/embedded-log.ts";
import { closedPort } from "../support/closed-port.ts";
import { startForum } from "../support/forum.ts";
import { embeddedProject, PATIENTLY } from "../support/gleaner.ts";
import { expectRefusal } from "../support/refusal.ts";

const SEED = "http://127.0.0.1:1/";

test.each([
  [["crawl", SEED, "--rate", "fast"], /--rate is "fast": expected a number/],
  [["crawl", SEED, "--max-pagse", "3"], /unknown option '--max-pagse'.*--max-pages/],
  [["crawl", "ftp://a.test/"], /ftp:\/\/a.test\/.*not an http or https URL/],
  [["crawl", "--seeds", "absent.txt"], /absent.txt: there is no such file/],
  [["crawl"], /holds no project.*gleaner crawl URL/],
  [["export", "posts"], /holds no project/],
  [["run", "minor"], /no processor "minor".*miner/],
  [["replay", "fetcher"], /would send requests/],
])("gleaner %j is refused with one message, and creates nothing", async (args, message) => {
  const project = embeddedProject();
  expectRefusal(await project.run(...args), message);
  expect(existsSync(project.data)).toBe(false);
});

test("an unreachable Kafka is named", async () => {
  const address = `127.0.0.1:${await closedPort()}`;
  expectRefusal(
    await embeddedProject().run("crawl", SEED, "--kafka", address),
    `Kafka at ${address} cannot be reached`,
  );
});

test("a bad seed is named by its line, an unreachable site makes the status 3, and the good site is crawled", async () => {
  const [site, dead] = [await startForum({ threads: 3 }), `127.0.0.2:${await closedPort()}`];
  const project = embeddedProject();
  writeFileSync(join(project.folder, "seeds.txt"), `# mine\nhttp://${dead}/\nhttp://\n${site.url()}\n`);
  const { code, stdout, stderr } = await project.run("crawl", "--seeds", "seeds.txt", "--rate", "0", "--retries", "0");
  expect(code).toBe(3);
  expect(stderr.split("\n").filter((line) => line.includes("seeds.txt, line 3"))).toHaveLength(1);
  expect(stdout).toMatch(new RegExp(`${site.site} +complete +3 +9 .*${dead} +unreachable.*connection-failed`, "s"));
  await project.ok("crawl", site.url());
});

test("garbage on every topic becomes dead letters or warnings, and the crawl goes on", async () => {
  const site = await startForum({ threads: 3, pictures: 1 });
  const project = embeddedProject();
  await project.ok("seed", site.url(), "--rate", "0");
  const log = new EmbeddedLog(join(project.data, "log.db"));
  const topics = [
    "settings",
    "crawl-events",
    "page-requests",
    "pages",
    "posts",
    "images",
    "verdicts",
    "rejections",
    "dead-letters",
  ];
  await log.append(topics.map((topic) => ({ topic: `gleaner.${topic}`, key: "k", value: Buffer.from("garbage") })));
  await log.close();
  expect((await project.json("crawl")).sites).toMatchObject([{ state: "complete", posts: 9, images: 3 }]);
  const letters = (await project.rows("rejections")).filter(({ reason }) => reason === "dead-letter");
  expect(letters.map(({ detail }) => detail.split(":")[0]).sort()).toEqual(["dedup", "fetcher", "miner", "s3-sink"]);
  await project.ok("replay", "dead-letters");
});

test("a second crawl of a folder in use is refused, while seed, status, replay and export work beside the first", async () => {
  const site = await startForum({ threads: 3 });
  const project = embeddedProject();
  const worker = project.start("run", "--metrics-port", "0", "--rate", "0");
  await expect.poll(() => worker.output.stderr, PATIENTLY).toContain("/metrics");
  expectRefusal(await project.run("crawl", site.url()), /Another gleaner.*gleaner seed/);
  await project.ok("seed", site.url());
  await expect
    .poll(async () => (await project.json("status")).sites, PATIENTLY)
    .toMatchObject([{ state: "complete", posts: 9 }]);
  await project.ok("replay", "miner", "--keywords", "kites");
  expect(await project.rows("posts")).toHaveLength(3);
});
