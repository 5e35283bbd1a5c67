import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { startForum } from "../support/forum.ts";
import { fromRoot, launch } from "../support/gleaner.ts";
import { scratch } from "../support/scratch.ts";

const EXAMPLE = readFileSync(fromRoot("docs/examples/word-counts.ts"), "utf8");

/** A project that has the packed package, and of our node_modules only what the package depends on. */
function consumer() {
  const [source, folder] = [scratch(), scratch()];
  // Packed from a copy without scripts, since packing would otherwise build dist/ again under the other tests.
  const { scripts: _, ...manifest } = JSON.parse(readFileSync(fromRoot("package.json"), "utf8"));
  writeFileSync(join(source, "package.json"), JSON.stringify(manifest));
  cpSync(fromRoot("dist"), join(source, "dist"), { recursive: true });
  const tarball = execFileSync("npm", ["pack", "--silent"], { cwd: source, encoding: "utf8" }).trim();
  const installed = join(folder, "node_modules/gleaner");
  mkdirSync(installed, { recursive: true });
  execFileSync("tar", ["-xzf", join(source, tarball), "-C", installed, "--strip-components=1"]);
  for (const name of [...Object.keys(manifest.dependencies), "@types/node"]) {
    mkdirSync(dirname(join(folder, "node_modules", name)), { recursive: true });
    symlinkSync(fromRoot(`node_modules/${name}`), join(folder, "node_modules", name));
  }
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  return { folder, installed };
}

test("the manual shows the example as it is", () => {
  expect(readFileSync(fromRoot("docs/library.md"), "utf8")).toContain(EXAMPLE);
});

test("the example compiles strictly against the packed package, and runs with no output but its own", {
  tags: "tools",
}, async () => {
  const { folder, installed } = consumer();
  expect(existsSync(join(installed, "dist/dashboard/page/main.js"))).toBe(true);
  writeFileSync(join(folder, "example.ts"), EXAMPLE);
  writeFileSync(
    join(folder, "mistakes.ts"),
    `import { crawl, defineProcessor, posts } from "gleaner";
     // @ts-expect-error
     await crawl({ maxPages: "many" });
     // @ts-expect-error
     defineProcessor({ name: "x", input: "images", process: (image) => image.posts });
     // @ts-expect-error
     for await (const post of posts()) post.txet;`,
  );
  const flags = ["--strict", "--module", "nodenext", "--target", "es2023", "--types", "node"];
  const compiled = await launch(fromRoot("node_modules/.bin/tsc"), [...flags, "example.ts", "mistakes.ts"], {
    cwd: folder,
  }).ended;
  expect(compiled).toMatchObject({ code: 0, stdout: "" });

  const forum = await startForum({ threads: 2 });
  const { code, stdout, stderr } = await launch(process.execPath, ["example.js", forum.url()], { cwd: folder }).ended;
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout.trim().split("\n")).toEqual([
    `${forum.site} is complete, with 6 posts`,
    ...Array(2).fill(expect.stringMatching(/^\d\d words on http/)),
    ...Array(6).fill(expect.stringMatching(/^member\d: /)),
  ]);
});
