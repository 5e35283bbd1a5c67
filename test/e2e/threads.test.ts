import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startForum } from "../support/forum.ts";
import { embeddedProject } from "../support/gleaner.ts";

test("--workers caps the threads that mine", async () => {
  const forum = await startForum({ threads: 40 });
  const project = embeddedProject();
  const module = join(project.folder, "miner.mjs");
  writeFileSync(
    module,
    `import { threadId } from "node:worker_threads";
     export default (_, { url }) => [{ text: "The post at " + url, author: "thread " + threadId }];`,
  );
  await project.ok("crawl", forum.url(), "--rate", "0", "--workers", "1", "--miner-module", module);
  const authors = (await project.rows("posts")).map(({ author }) => author);
  expect([authors.length, new Set(authors).size]).toEqual([40, 1]);
});
