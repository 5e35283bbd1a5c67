import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadSettings } from "../../cli/input/settings.ts";
import { startForum } from "../support/forum.ts";
import { embeddedProject } from "../support/gleaner.ts";
import { scratch } from "../support/scratch.ts";

function file(name, content, folder = scratch()) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

test("a flag wins over a variable, which wins over the config file, and nothing else is given", async () => {
  const config = file("gleaner.yaml", "rate: 1\ndepth: 1\nmax-pages: 1\nmaxPosts: none\n");
  const given = await loadSettings(
    { config, rate: "3" },
    { GLEANER_RATE: "2", GLEANER_DEPTH: "2", GLEANER_MAX_IMAGES: "" },
  );
  expect(given).toEqual({ rate: 3, depth: 2, maxPages: 1, maxPosts: null });
});

test("paths in a config file are relative to it, and a keyword file may be saved by Windows", async () => {
  const folder = scratch();
  mkdirSync(join(folder, "models"));
  file("words.txt", Buffer.from("\ufeff# mine\r\nC#\r\n\r\nblood sugar  # a phrase\r\n", "utf16le"), folder);
  const config = file("gleaner.json", '{"models": "models", "keywords-file": "words.txt"}', folder);
  expect(await loadSettings({ config }, {})).toEqual({
    models: join(folder, "models"),
    keywords: ["C#", "blood sugar"],
  });
});

test.each([
  ["max-page: 3", /"max-page", which is no setting/],
  ["depth: -1", /depth in .* is -1: expected a whole number/],
  ["depth: 1\ndepth: 2", /not valid YAML/],
  ["- depth", /must hold settings by name/],
  ["s3: http://key:secret@host/bucket", /^(?!.*secret@).*expected s3:/],
])("the config %j is refused", async (content, message) => {
  await expect(loadSettings({ config: file("gleaner.yaml", content) }, {})).rejects.toThrow(message);
});

test("a setting left out keeps its stored value, and a change names the replay that applies it", async () => {
  const site = await startForum({ threads: 9, pictures: 1 });
  const project = embeddedProject();
  const first = await project.json(
    "crawl",
    site.url(),
    "--rate",
    "0",
    "--keywords",
    "kites",
    "--max-pages",
    "4",
    "--no-images",
  );
  expect(first.sites).toMatchObject([{ state: "limited", limits: ["max-pages"], pages: 4 }]);
  expect((await project.json("crawl", "--max-pages", "none")).sites).toMatchObject([
    { state: "complete", pages: 9, posts: 9, images: 0 },
  ]);
  expect(site.served()).toHaveLength(9);
  expect((await project.run("crawl", "--keywords", "boats")).stderr).toMatch(
    /--keywords changes from.*gleaner replay miner/,
  );
});
