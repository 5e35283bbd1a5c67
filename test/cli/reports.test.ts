import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { EmbeddedLog } from "../../connectors/log/embedded/embedded-log.ts";
import { urlId } from "../../schemas/ids.ts";
import { startForum } from "../support/forum.ts";
import { embeddedProject, launch, MAIN } from "../support/gleaner.ts";
import { needShared, shared } from "../support/shared.ts";

test("without a model the crawl finishes with faces null, says why, and replay detector completes them", async (context) => {
  const project = embeddedProject();
  const summary = await project.ok("demo", "--models", project.folder);
  expect(summary).toMatch(/not examined for faces: .*\n.*gleaner replay detector/);
  expect(new Set((await project.rows("images")).map(({ faces }) => faces))).toEqual(new Set([null]));
  needShared(context);
  expect(await project.json("replay", "detector", "--models", shared("models"))).toMatchObject({
    sites: [{ faces: 1 }],
    unexamined: [],
  });
});

test("a terminal gets live progress and plain messages, and a pipe gets JSON lines", {
  tags: "tools",
}, async (context) => {
  context.skip(process.platform !== "linux", "needs the script command of Linux for a terminal");
  const site = await startForum({ threads: 6 });
  const command = `stty cols 120 rows 30; "${process.execPath}" "${MAIN}" crawl ${site.url()} bad --rate 5`;
  const { stdout } = await launch("script", ["-qec", command, "/dev/null"], {
    env: { ...embeddedProject().env, TERM: "xterm" },
  }).ended;
  expect(stdout).toMatch(/warn: The seed "bad".*\d pages? \([\d.]+\/s\).*waiting.*lag: .*complete/s);

  const { stderr } = await embeddedProject().run("crawl", site.url(), "bad", "--rate", "0");
  expect(
    stderr
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([{ level: "warn", msg: expect.stringContaining("bad") }]);
});

test("status names the absent worker that work is waiting for, and a hold between the two marks", async () => {
  const project = embeddedProject();
  await project.ok("seed", "http://127.0.0.1:1/", "--max-lag", "4");
  const log = new EmbeddedLog(join(project.data, "log.db"));
  const waiting = (topic, count) => Array(count).fill({ topic: `gleaner.${topic}`, key: "k", value: Buffer.from("x") });
  await log.append([...waiting("pages", 3), ...waiting("images", 2)]);
  await log.close();
  const printed = await project.ok("status");
  expect(printed).toMatch(/intake +0 +1\n.*gleaner run intake/s);
  expect(printed.match(/holds .*/g)).toEqual(["holds page-requests until miner catches up."]);
});

test("exported rows have the public fields, and the sink's documents follow a replay", async () => {
  const site = await startForum({ threads: 2, pictures: 1 });
  const project = embeddedProject();
  await project.ok("crawl", site.url(), "--rate", "0");
  const fields = {
    posts:
      "id url site threadId position title text author authorUrl date dateText keywords imageUrls contentHash fetchedAt",
    images: "url pageUrl postId alt sha256 phash width height format duplicateOf faces",
    rejections: "url reason detail",
  };
  for (const [what, names] of Object.entries(fields)) {
    await project.ok("export", what, "--out", `out/${what}.jsonl`);
    const [line] = readFileSync(join(project.folder, `out/${what}.jsonl`), "utf8").split("\n");
    expect(Object.keys(JSON.parse(line))).toEqual(expect.arrayContaining(names.split(" ")));
  }
  const stored = () =>
    ["/", "/t/1"].map((path) => existsSync(join(project.data, `blobs/posts/${urlId(site.url(path))}.json`)));
  expect(stored()).toEqual([true, true]);
  await project.ok("replay", "miner", "--keywords", "boats");
  expect(stored()).toEqual([false, true]);
  expect(await project.ok("status")).not.toContain("Work is waiting");
});
