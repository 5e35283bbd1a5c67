import fc from "fast-check";
import { expect, test } from "vitest";
import { cell } from "../../dataset/export/formats/csv.ts";
import { markdownThreads } from "../../dataset/export/formats/markdown.ts";
import { planExport } from "../../dataset/export/plan.ts";
import { spansOf } from "../../dataset/rows/chunks.ts";
import { byThread, threadRow } from "../../dataset/rows/posts.ts";
import { at, page, post, rowsOf } from "./records.ts";

test.each([
  ["=1+1", "'=1+1"],
  ["+1 for this", "'+1 for this"],
  ["-2+3", "'-2+3"],
  ["@SUM(A1)", "'@SUM(A1)"],
  ["  =1", "'  =1"],
  ["\t1", '"\'\t1"'],
  ["a;=1+1", '"a;\'=1+1"'],
  ["fine ;-) really", '"fine ;-) really"'],
  ['say "hi",\nbye', '"say ""hi"",\nbye"'],
  [-3, "-3"],
  [null, ""],
  [["a", "b"], '"[""a"",""b""]"'],
])("the CSV cell of %j is %j", (value, expected) => {
  expect(cell(value)).toBe(expected);
});

test("a CSV cell is cut to what Excel holds, between characters", () => {
  expect(cell(`a${"🪁".repeat(20_000)}`)).toBe(`a${"🪁".repeat(16_382)}…`);
});

test("threads have their pages in order, and in Markdown a post makes no heading, link, image or HTML", async () => {
  const text = "Quoted\n\n# no heading\n![x](http://a.test/x.png) <script> snake_case *a*\n1. one";
  const { posts } = rowsOf([
    page("t?page=10", [post("c")]),
    page("t?page=2", [post("b")]),
    page("t", [post("a", { text, author: "<b>", quotes: [{ start: 0, end: 6 }], images: ["i.png"] })]),
    page("u", [post("d")], { threadId: "u" }),
  ]);
  const threads = [...byThread(posts)].map(threadRow);
  expect(threads.map(({ posts }) => posts.map(({ id }) => id).join(""))).toEqual(["abc", "d"]);
  expect((await markdownThreads(threads).next()).value).toContain(
    [
      ...["# Title", `<${at("t")}>`, "## \\<b>", "> Quoted"],
      "\\# no heading\n!\\[x\\](http://a.test/x.png) \\<script> snake_case \\*a\\*\n1\\. one",
      `Image: <${at("i.png")}>`,
    ].join("\n\n"),
  );
});

test("chunks end at sentences and overlap by whole sentences where they can", () => {
  const text = "The line was tight. It sang. Then the spar broke in two. We went home.";
  const chunks = spansOf(text, { chunkSize: 40, chunkOverlap: 12 }).map((span) => text.slice(...span));
  expect(chunks).toEqual([
    "The line was tight. It sang.",
    "It sang. Then the spar broke in two.",
    "in two. We went home.",
  ]);
});

test("chunks fit their size, split no character and leave out only white space", () => {
  const texts = fc.array(fc.constantFrom("kite", " ", ". ", "\n", "\n\n", "🪁", "凧。", "x".repeat(50)), {
    size: "medium",
  });
  fc.assert(
    fc.property(
      texts,
      fc.integer({ min: 20, max: 80 }),
      fc.double({ min: 0, max: 0.5, noNaN: true }),
      (parts, chunkSize, share) => {
        const text = parts.join("");
        const spans = spansOf(text, { chunkSize, chunkOverlap: Math.floor(chunkSize * share) });
        const uncovered = text.split("");
        for (const [start, end] of spans) {
          expect(end - start).toBeLessThanOrEqual(chunkSize);
          expect(text.slice(start, end).isWellFormed()).toBe(true);
          uncovered.fill(" ", start, end);
        }
        expect(uncovered.join("").trim()).toBe("");
      },
    ),
    { seed: 7, numRuns: 300 },
  );
});

test.each([
  [{ what: "pages", format: "warc", share: true }, /--share refuses pages and WARC/],
  [{ what: "pages", share: true }, /--share refuses pages/],
  [{ what: "posts", format: "warc" }, /holds pages.*use one of: jsonl, csv, parquet/],
  [{ what: "rejections", since: "2024" }, /only --site/],
  [{ since: "last week" }, /--since is "last week"/],
  [{ since: "2025", until: "2024" }, /is after/],
  [{ keywords: "*" }, /--keywords is/],
  [{ chunkSize: "100", chunkOverlap: "90" }, /--chunk-overlap.*0 to 50/],
])("the export %j is refused", (options, message) => {
  expect(() => planExport(options)).toThrow(message);
});
