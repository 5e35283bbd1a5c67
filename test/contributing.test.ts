/** @module-tag slow */
// Follows "Add a stage" of CONTRIBUTING.md on a copy of the source.
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { startForum } from "./support/forum.ts";
import { commandOn, embeddedProject, fromRoot, launch } from "./support/gleaner.ts";
import { scratch } from "./support/scratch.ts";

const STEPS = [
  ...readFileSync(fromRoot("CONTRIBUTING.md"), "utf8").matchAll(/```ts\n\/\/ (\S+\.ts)(?:, in (\w+))?\n(.*?)```/gs),
];

/** A copy of the source with each step applied, after `change` has seen its code. */
function sourceWithStage(change = (code) => code) {
  const root = scratch();
  const { include } = JSON.parse(readFileSync(fromRoot("tsconfig.json"), "utf8"));
  for (const path of [...include, "package.json", "tsconfig.json"])
    cpSync(fromRoot(path), join(root, path), { recursive: true });
  symlinkSync(fromRoot("node_modules"), join(root, "node_modules"));
  for (const [, path, constant, code] of STEPS) {
    const file = join(root, path);
    mkdirSync(dirname(file), { recursive: true });
    const [imports, entry] = change(code).split("\n\n");
    const withEntry = (text) =>
      text.replace(new RegExp(`(?<=export const ${constant} =.*?)^(?=\\}\\)?;$)`, "ms"), entry);
    writeFileSync(file, constant ? `${imports}\n${withEntry(readFileSync(file, "utf8"))}` : code);
  }
  return root;
}

const compile = (cwd, ...flags) => launch(fromRoot("node_modules/.bin/tsc"), flags, { cwd }).ended;

const READ_TOPIC = `
  import { SILENT } from "./dist/connectors/logger.js";
  import { withProject } from "./dist/project/open.js";
  import { scan } from "./dist/runtime/topic-client.js";
  await withProject({ data: process.env.GLEANER_DATA }, "read", SILENT, async ({ topics }) => {
    const records = [];
    for await (const { value } of scan(topics, await topics.bounds(["word-counts"]))) records.push(value);
    console.log(JSON.stringify(records));
  });`;

test("one folder, one record and two entries give a stage that runs, replays and forgets", async () => {
  expect(STEPS.filter(([, , constant]) => constant).map(([, path]) => path)).toEqual([
    "schemas/topics.ts",
    "topology/index.ts",
  ]);
  const root = sourceWithStage();
  expect(await compile(root)).toMatchObject({ code: 0, stdout: "" });
  const [site, project] = [
    await startForum({ threads: 3 }),
    commandOn(embeddedProject(), join(root, "dist/cli/main.js")),
  ];
  async function logged() {
    const reader = launch(process.execPath, ["--input-type=module", "-e", READ_TOPIC], { cwd: root, env: project.env });
    return JSON.parse((await reader.ended).stdout).flatMap(({ counts }) => counts);
  }
  const idsOf = (counts) => [...new Set(counts.map(({ postId, id }) => postId ?? id))].sort();

  await project.ok("crawl", site.url(), "--rate", "0");
  const posts = await project.rows("posts");
  expect(posts).toHaveLength(9);
  const expected = posts.map(({ id, text }) => ({ postId: id, words: text.split(" ").length }));
  expect(await logged()).toEqual(expect.arrayContaining(expected));
  expect((await project.json("status")).processors).toContainEqual({ name: "word-counter", workers: 0, lag: 0 });

  await project.ok("replay", "word-counter");
  expect(await logged()).toHaveLength(18);

  await project.ok("forget", "--author", "member1");
  await project.ok("forget", "--url", site.url("/t/2"));
  const left = await project.rows("posts");
  expect(left).toHaveLength(4);
  expect(idsOf(await logged())).toEqual(idsOf(left));
});

test("a topic does not compile without its rule for erasure", async () => {
  const root = sourceWithStage((code) => code.replace(/ {2}erasure: \{.*\n {2}\},\n/s, ""));
  expect((await compile(root, "--noEmit")).stdout).toMatch(/schemas\/topics\.ts.*'erasure' is missing/s);
});
