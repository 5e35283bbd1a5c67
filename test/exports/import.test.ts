import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { responseIn } from "../../operations/import/responses.ts";
import { readWarc } from "../../operations/import/warc-reader.ts";
import { embeddedProject, launch } from "../support/gleaner.ts";
import { scratch } from "../support/scratch.ts";
import { reply } from "../support/site.ts";
import { CRAWL_FLAGS, clubPage, startClub, THREADS } from "./club.ts";

const latin = (parts) => Buffer.concat(parts.map((part) => Buffer.from(part, "latin1")));

function record(url, head, body, fields = "WARC-Date: 2024-06-01T00:00:00Z\r\n") {
  const block = latin([`HTTP/1.1 ${head}\r\n\r\n`, body]);
  const start = `WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: ${url}\r\n${fields}Content-Length: ${block.length}\r\n\r\n`;
  return latin([start, block, "\r\n\r\n"]);
}

function fileOf(bytes) {
  const file = join(scratch(), "archive.warc");
  writeFileSync(file, bytes);
  return file;
}

async function responses(bytes) {
  const all = [];
  for await (const each of readWarc(fileOf(bytes), 1000)) all.push(await responseIn(each));
  return all.map((each) => each.answer?.body.toString() ?? each);
}

const HTML = "200 OK\r\nContent-Type: text/html";
const URL = "http://a.test/";
const GZIPPED = gzipSync("<p>hi");

test.each([
  ["chunks", record(URL, `${HTML}\r\nTransfer-Encoding: chunked`, "3;x=1\r\n<p>\r\n2\r\nhi\r\n0\r\n\r\n"), "<p>hi"],
  ["chunks already joined", record(URL, `${HTML}\r\nTransfer-Encoding: chunked`, "<p>hi"), "<p>hi"],
  ["chunks that stop short", record(URL, `${HTML}\r\nTransfer-Encoding: chunked`, "3\r\n<p>\r\n9\r\nhi"), "truncated"],
  ["gzip", record(URL, `${HTML}\r\nContent-Encoding: gzip`, GZIPPED), "<p>hi"],
  ["gzip already undone", record(URL, `${HTML}\r\nContent-Encoding: gzip`, "<p>hi"), "<p>hi"],
  ["broken gzip", record(URL, `${HTML}\r\nContent-Encoding: gzip`, GZIPPED.subarray(0, 12)), "bad-encoding"],
  [
    "a mark of truncation",
    record(URL, HTML, "<p>h", "WARC-Date: 2024-06-01\r\nWARC-Truncated: length\r\n"),
    "truncated",
  ],
  ["no date", record(URL, HTML, "<p>hi", ""), "bad-record"],
  ["a redirect", record(URL, "301 Moved\r\nLocation: /b", ""), "not-ok"],
  ["a style sheet", record(URL, "200 OK\r\nContent-Type: text/css", "p {}"), "not-html"],
  ["a DNS answer", record("dns:a.test", HTML, ""), "not-http"],
  ["too many bytes", record(URL, HTML, "x".repeat(600_000)), "too-large"],
])("a response with %s is read as it should be, and so is the next", async (_, bytes, expected) => {
  const next = record(`<${URL}>`, HTML, "<p>next");
  for (const file of [latin([bytes, next]), latin([gzipSync(bytes), gzipSync(next)])]) {
    expect(await responses(file)).toEqual([expected, "<p>next"]);
  }
});

const WHOLE = record(URL, HTML, "<p>hi");

test.each([
  ["", /is empty/],
  ["<!doctype html>\n\n<p>", /not a WARC file/],
  ["PK\x03\x04....", /ZIP or WACZ/],
  [latin([WHOLE, WHOLE.subarray(0, -8)]), /cut short, after 1 whole/],
  [latin([WHOLE, WHOLE.subarray(0, 30)]), /cut short, after 1 whole/],
  [gzipSync(WHOLE).subarray(0, -20), /cut short/],
])("file %# is refused with its cause", async (bytes, message) => {
  await expect(responses(latin([bytes]))).rejects.toThrow(message);
});

test("export followed by import gives the same posts, with no request, and leaves out a page that opted out", async () => {
  const [club, project, copy] = [await startClub(), embeddedProject(), embeddedProject()];
  club.routes["/t/4"] = club.routes["/t/4"].replace("<head>", '<head><meta name="robots" content="noai">');
  const russian = clubPage("T", THREADS["/t/3"][1]).replace("Thanks", "\xd1\xef\xe0\xf1\xe8\xe1\xee");
  club.routes["/t/3"] = reply(200, { "content-type": "text/html; charset=windows-1251" }, latin([russian]));
  await project.ok("crawl", club.url(), "--no-images", ...CRAWL_FLAGS);
  const [archive, asked] = [join(project.folder, "pages.warc.gz"), club.log.length];
  expect((await project.run("export", "pages", "--out", archive)).stderr).toContain("opted-out 1");

  expect(await copy.json("import", archive, archive)).toMatchObject({ imported: { pages: 6 } });
  const posts = await copy.rows("posts");
  expect(posts).toEqual(await project.rows("posts"));
  expect(JSON.stringify(posts)).toContain("Спасибо");
  expect((await copy.json("status")).sites).toMatchObject([{ site: club.site, state: "imported", pages: 3, posts: 6 }]);
  await copy.ok("replay", "miner", "--keywords", "xylophone", "--site", club.site);
  expect(await copy.rows("posts")).toHaveLength(2);
  expect(club.log).toHaveLength(asked);
});

test("a WARC that wget wrote is imported, and of one that is cut short, what is whole", { tags: "tools" }, async () => {
  const [club, project] = [await startClub(), embeddedProject()];
  const flags = ["--quiet", "--no-config", "--no-proxy", "--recursive", "--delete-after", "--warc-file=club"];
  await launch("wget", [...flags, club.url()], { cwd: project.folder }).ended;
  const archive = readFileSync(join(project.folder, "club.warc.gz"));

  expect((await project.run("import", "club.warc.gz", "absent.warc")).stderr).toContain("absent.warc does not exist");
  expect(existsSync(project.data)).toBe(false);
  const cut = await project.run("import", fileOf(archive.subarray(0, archive.length / 2)));
  expect(cut).toMatchObject({ code: 1, stderr: expect.stringContaining("is cut short") });
  expect((await project.rows("posts")).length).toBeGreaterThan(0);
  expect((await project.json("import", "club.warc.gz")).imported).toMatchObject({
    pages: 4,
    skipped: { "not-html": 6 },
  });
  const written = Object.values(THREADS).flatMap(([, posts]) => posts.map(({ by, text }) => [by, text]));
  expect((await project.rows("posts")).map(({ author, text }) => [author, text]).sort()).toEqual(written.sort());
});
