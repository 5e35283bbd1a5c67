import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { createProgram } from "../cli/program.ts";
import { fromRoot, launch } from "./support/gleaner.ts";

const pages = ["README.md", ...readdirSync(fromRoot("docs"), { recursive: true }).map((name) => join("docs", name))]
  .filter((file) => file.endsWith(".md"))
  .map((file) => ({ file, text: readFileSync(fromRoot(file), "utf8") }));

test("the reference pages are those that the code gives", async () => {
  const { code, stderr } = await launch(process.execPath, [fromRoot("scripts/write-reference.mjs"), "--check"]).ended;
  expect([code, stderr]).toEqual([0, ""]);
});

test("every link within the manual leads to a file", () => {
  const links = pages.flatMap(({ file, text }) =>
    [...text.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => join(dirname(file), target)),
  );
  expect(links.length).toBeGreaterThan(20);
  expect(links.filter((target) => !existsSync(fromRoot(target)))).toEqual([]);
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
