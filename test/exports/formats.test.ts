import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FIELDS } from "../../dataset/rows/fields.ts";
import { embeddedProject, fromRoot, launch } from "../support/gleaner.ts";
import { pythonWith } from "../support/tools.ts";
import { CRAWL_FLAGS, startClub } from "./club.ts";

async function crawledClub() {
  const [club, project] = [await startClub(), embeddedProject()];
  await project.ok("crawl", club.url(), ...CRAWL_FLAGS);
  return { club, project };
}

test("each format is read back by the tool that its users use", { tags: "tools", timeout: 600_000 }, async () => {
  const { club, project } = await crawledClub();
  const kinds = Object.keys(FIELDS);
  const rows = Object.fromEntries(await Promise.all(kinds.map(async (what) => [what, await project.rows(what)])));
  await Promise.all(
    [
      ...kinds.map((what) => [what, "--out", `out/${what}.parquet`]),
      ["posts", "--out", "out/none.parquet", "--keywords", "absent"],
      ["posts", "--out", "out/posts.csv"],
      ["posts", "--out", "out/posts/"],
      ["chunks", "--out", "out/chunks.jsonl.gz"],
      ["pages", "--out", "out/pages.warc.gz"],
      ["images", "--format", "kohya", "--out", "out/kohya.zip"],
      ["images", "--format", "webdataset", "--out", "out/shards", "--shard-megabytes", "0.01"],
      ["images", "--format", "imagefolder", "--out", "out/folder"],
    ].map((args) => project.ok("export", ...args)),
  );
  const offline = { HF_HUB_OFFLINE: "1", HF_DATASETS_OFFLINE: "1", HF_HOME: join(project.folder, "hf") };
  const env = { ...pythonWith("readers"), ...offline };
  const read = await launch("python3", [fromRoot("test/exports/readers.py"), join(project.folder, "out")], { env })
    .ended;
  expect(read.code, read.stderr).toBe(0);
  const seen = JSON.parse(read.stdout);

  const withTimes = (value) =>
    JSON.parse(JSON.stringify(value), (key, each) =>
      /^(date|fetchedAt)$/.test(key) && each ? Date.parse(each) : each,
    );
  for (const page of rows.pages) page.headers = Object.entries(page.headers).map(([name, value]) => ({ name, value }));
  for (const what of kinds) {
    expect(withTimes(seen.parquet[what].rows), what).toEqual(withTimes(rows[what]));
    expect(seen.parquet[what]).toMatchObject({ duckdb: rows[what].length, datasets: rows[what].length });
  }
  const types = {
    position: "int32",
    date: "timestamp[ms, tz=UTC]",
    keywords: "list<element: string>",
    signedIn: "bool",
  };
  expect(seen.parquet.posts.types).toMatchObject(types);
  expect(seen.parquet.none).toMatchObject({ rows: [], types });

  const texts = rows.posts.map(({ text }) => text);
  expect(texts).toHaveLength(8);
  expect(seen.jsonl).toEqual(texts);
  expect(seen.gzipped).toBe(8);
  expect(seen.csv.map(({ text }) => text)).toEqual(texts.map((text) => text.replace(/^=/, "'=")));
  expect(seen.warc.sort()).toEqual(
    ["/", "/t/2", "/t/3", "/t/4"].map((path) => ["WARC/1.1", club.url(path), true, club.routes[path]]),
  );

  const pictures = [96, 96, 96, 192].map((side) => [side, side]);
  const sizes = (samples) => samples.toSorted((a, b) => a[0] - b[0]);
  expect(sizes(seen.imagefolder.map(([size]) => size))).toEqual(pictures);
  expect(seen.imagefolder).toContainEqual([[192, 192], "Shown in 201", club.url("/first.jpg")]);
  expect(seen.webdataset.toSorted()).toEqual(seen.imagefolder.toSorted());
  expect(seen.shards).toBeGreaterThan(1);
  expect(sizes(seen.shardsInDatasets)).toEqual(pictures);
  expect(seen.kohya).toHaveLength(4);
  expect(seen.kohya).toContainEqual([expect.stringMatching(/^1_images\/\w+\.jpg$/), [192, 192], "Shown in 201\n"]);
});

test("filters choose by site, date and keyword, and the card says what was left out", async () => {
  const { club, project } = await crawledClub();
  const authors = async (...args) => (await project.rows("posts", ...args)).map(({ author }) => author).sort();
  expect(await authors("--site", club.origin, "--until", "2023")).toEqual(["tobias_k"]);
  expect(await authors("--since", "2024-07-01", "--until", "2024-07-01")).toEqual(["Marigold"]);
  expect(await authors("--keywords", "KOLN,carbon spar*")).toEqual(["quill", "tobias_k"]);
  expect(await project.run("export", "posts", "--site", "other.test")).toMatchObject({
    stdout: "",
    stderr: expect.stringContaining("is from other.test"),
  });
  expect(await project.rows("threads", "--keywords", "marzipan")).toMatchObject([
    { title: "Mending a torn sail", posts: [{}, {}] },
  ]);
  expect(await project.rows("pages", "--keywords", "marzipan")).toMatchObject([{ url: club.url("/t/2") }]);

  await project.ok("export", "images", "--format", "imagefolder", "--since", "2024", "--out", "recent");
  const file = (name) => readFileSync(join(project.folder, "recent", name), "utf8");
  expect(file("metadata.jsonl"), "a copy whose original is filtered out").toContain("/smaller.jpg");
  expect(
    Object.values(JSON.parse(file("metadata.jsonl").split("\n")[0])).filter((value) => typeof value === "object"),
  ).toEqual([]);
  for (const line of [
    `| ${club.site} | 4 | 2024-05-01 to 2024-07-01 |`,
    "| other-date | 2 |",
    "| duplicate | 1 |",
    "2024-01-01T",
  ]) {
    expect(file("README.md")).toContain(line);
  }

  expect((await project.run("export", "posts", "--out", "recent")).stderr).toContain("is not empty");
  rmSync(join(project.data, "blobs/cas"), { recursive: true });
  expect((await project.run("export", "images", "--format", "webdataset", "--out", "broken")).stderr).toContain(
    "is missing",
  );
  expect(readdirSync(project.folder).sort()).toEqual(["data", "recent"]);
  expect(existsSync(join(project.folder, "recent/README.md"))).toBe(true);
});
