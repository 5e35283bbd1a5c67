/** @module-tag tools */
// A program that follows a release's manual keeps working with this build.
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { startForum } from "../support/forum.ts";
import { commandOn, embeddedProject, fromRoot, launch } from "../support/gleaner.ts";
import { scratch } from "../support/scratch.ts";
import { RELEASES } from "./releases.ts";

const matches = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);

/** The paths of all the fields in a JSON value, such as `sites.state`. */
function fieldsOf(value, path = "") {
  if (Array.isArray(value)) return value.flatMap((item) => fieldsOf(item, path));
  if (value === null || typeof value !== "object") return [path];
  return Object.entries(value).flatMap(([name, inner]) => fieldsOf(inner, path ? `${path}.${name}` : name));
}

describe.each(RELEASES)("a program written for $commit", ({ path }) => {
  const both = () => [commandOn(embeddedProject(), path("dist/cli/main.js")), embeddedProject()];

  test("finds every command and flag", async () => {
    const [release, current] = both();
    const commands = matches((await release.ok("--help")).split("Commands:")[1], /^ {2}(?!help)([a-z-]+)/gm);
    expect(commands).toContain("crawl");
    for (const command of commands) {
      const [before, now] = await Promise.all([release, current].map((each) => each.ok(command, "--help")));
      const flags = (help) => matches(help, /^ +(?:-\w, )?(--[a-z0-9-]+)/gm);
      expect(flags(now), command).toEqual(expect.arrayContaining(flags(before)));
    }
  });

  test("finds every topic, metric and reason", () => {
    for (const page of ["topics", "metrics", "reasons"]) {
      const names = (from) => matches(readFileSync(from(`docs/reference/${page}.md`), "utf8"), /^\| `([^`]+)`/gm);
      expect(names(path), page).not.toEqual([]);
      expect(names(fromRoot), page).toEqual(expect.arrayContaining(names(path)));
    }
  });

  test("gets the same rows from a crawl, and every field of the JSON reports", async () => {
    const site = await startForum({ threads: 5, pictures: 1 });
    const [before, now] = await Promise.all(
      both().map(async (command) => {
        const reports = [await command.json("crawl", site.url(), "--rate", "0")];
        for (const args of [["status"], ["replay", "miner"], ["search", "kites"], ["topology"]]) {
          reports.push(await command.json(...args));
        }
        reports.push(await command.json("forget", "--author", "member1", "--dry-run"));
        return { fields: reports.map((report) => [...new Set(fieldsOf(report))]), dataset: await command.dataset() };
      }),
    );
    expect(before.dataset.posts).toHaveLength(15);
    expect(now.dataset).toMatchObject(before.dataset);
    expect(now.fields).toEqual(before.fields.map((fields) => expect.arrayContaining(fields)));
  });

  test("compiles against the library and runs, as the release's own example does", async () => {
    const [folder, site] = [scratch(), await startForum({ threads: 2 })];
    mkdirSync(join(folder, "node_modules"));
    symlinkSync(fromRoot(""), join(folder, "node_modules/gleaner"));
    symlinkSync(fromRoot("node_modules/@types"), join(folder, "node_modules/@types"));
    writeFileSync(join(folder, "package.json"), '{"type": "module"}');
    cpSync(path("docs/examples/word-counts.ts"), join(folder, "example.ts"));
    const exported = matches(readFileSync(path("library/index.ts"), "utf8"), /export (?:type )?\{([^}]+)\}/g);
    writeFileSync(
      join(folder, "names.ts"),
      `export type { ${exported.join().replaceAll("type ", "")} } from "gleaner";`,
    );

    const flags = ["--strict", "--module", "nodenext", "--target", "es2023", "--types", "node"];
    const tsc = launch(fromRoot("node_modules/.bin/tsc"), [...flags, "example.ts", "names.ts"], { cwd: folder });
    expect(await tsc.ended).toMatchObject({ code: 0, stdout: "" });
    const ran = await launch(process.execPath, ["example.js", site.url()], { cwd: folder }).ended;
    expect(ran).toMatchObject({ code: 0, stdout: expect.stringContaining(`${site.site} is complete, with 6 posts`) });
  });
});
