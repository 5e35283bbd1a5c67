import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { createProgram } from "../cli/program.ts";
import { State } from "../processors/frontier/state/tables.ts";
import { DEMO_FACTS } from "../seeds/demo/facts.ts";
import { STAGE } from "../topology/index.ts";
import { embeddedProject, fromRoot, launch, MAIN } from "./support/gleaner.ts";

const pages = [
  "README.md",
  "CONTRIBUTING.md",
  "CHANGELOG.md",
  ...readdirSync(fromRoot("docs"), { recursive: true }).map((name) => join("docs", name)),
]
  .filter((file) => file.endsWith(".md"))
  .map((file) => ({ file, text: readFileSync(fromRoot(file), "utf8") }));

test("the reference pages are those that the code gives", async () => {
  const { code, stderr } = await launch(process.execPath, [fromRoot("scripts/write-reference.mjs"), "--check"]).ended;
  expect([code, stderr]).toEqual([0, ""]);
});

test("every link within the manual leads to a file, and to a heading if it names one", () => {
  const links = pages.flatMap(({ file, text }) =>
    [...text.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)/g)].map(([, target, anchor]) => ({
      from: file,
      target: target ? join(dirname(file), target) : file,
      anchor,
    })),
  );
  const anchorsOf = (target) =>
    (pages.find(({ file }) => file === target).text.match(/(?<=^#+ ).*/gm) ?? []).map((heading) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const isBroken = ({ target, anchor }) =>
    !existsSync(fromRoot(target)) || (anchor && !anchorsOf(target).includes(anchor));
  expect(links.length).toBeGreaterThan(20);
  expect(links.filter(isBroken)).toEqual([]);
});

test("every source path that the manual names exists", () => {
  const { include } = JSON.parse(readFileSync(fromRoot("tsconfig.json"), "utf8"));
  const named = new RegExp(`(?<=\`)(?:${[...include, "test", "bench", "scripts"].join("|")})/[\\w./-]+(?=\`)`, "g");
  const paths = pages.flatMap(({ text }) => text.match(named) ?? []);
  expect(paths.length).toBeGreaterThan(10);
  expect(paths.filter((path) => !existsSync(fromRoot(path)))).toEqual([]);
});

test("the architecture page has every stage, only edges of the graph, and every state of a URL", () => {
  const text = readFileSync(fromRoot("docs/architecture.md"), "utf8");
  const edges = [...text.matchAll(/^ {2}(\S+) -[-.] (\S+) [-.]-> (\S+)$/gm)].map((match) => match.slice(1));
  expect(new Set(edges.flatMap(([from, , to]) => [from, to]))).toEqual(new Set(Object.keys(STAGE)));
  const isWrong = ([from, topic, to]) => !STAGE[from].outputs.includes(topic) || !STAGE[to].inputs.includes(topic);
  expect(edges.filter(isWrong)).toEqual([]);
  const states = text
    .split("## The life of a URL")[1]
    .split("\n## ")[0]
    .match(/(?<=^\| `)\w+/gm);
  expect(states).toEqual(Object.keys(State));
});

test("the tutorial's commands work in turn, and its replays narrow and restore the posts", {
  tags: "slow",
}, async () => {
  const blocks = readFileSync(fromRoot("docs/tutorial.md"), "utf8").matchAll(/```sh\n(.*?)```/gs);
  const { folder, env } = embeddedProject();
  const count = "gleaner export posts | wc -l >> counts";
  const script = [...blocks].map(([, block]) => (/replay|GLEANER_DATA/.test(block) ? block + count : block));
  const lines = ["set -e", `gleaner() { "${process.execPath}" "${MAIN}" "$@"; }`, ...script];
  const options = { cwd: folder, env: { GLEANER_MODELS: env.GLEANER_MODELS } };
  const { code, stderr } = await launch("bash", ["-c", lines.join("\n")], options).ended;
  expect(code, stderr).toBe(0);
  const [all, narrowed, restored] = readFileSync(join(folder, "counts"), "utf8").trim().split("\n").map(Number);
  expect({ all, restored }).toEqual({ all: DEMO_FACTS.posts, restored: DEMO_FACTS.posts });
  expect(narrowed).toBeGreaterThan(0);
  expect(narrowed).toBeLessThan(all);
  for (const file of ["posts.parquet", "threads.md", "images/metadata.jsonl", "shared-posts/README.md"]) {
    expect(existsSync(join(folder, file)), file).toBe(true);
  }
});

test("every command line in the manual has only flags that its command takes", async () => {
  const { commands } = await createProgram(["help"]);
  const used = pages.flatMap(({ file, text }) =>
    [...text.matchAll(/\bgleaner ([a-z-]+) ([^`|#\n]*)/g)].flatMap(([, name, rest]) => {
      const command = commands.find((each) => each.name() === name);
      return command ? (rest.match(/--[a-z][a-z0-9-]*/g) ?? []).map((flag) => ({ file, command, flag })) : [];
    }),
  );
  expect(used.length).toBeGreaterThan(20);
  const unknown = used.filter(
    ({ command, flag }) => flag !== "--help" && !command.options.some(({ long }) => long === flag),
  );
  expect(unknown.map(({ file, command, flag }) => `${file}: ${command.name()} ${flag}`)).toEqual([]);
});
