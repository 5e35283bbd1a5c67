import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSeedFile } from "../../connectors/seed-file.ts";
import { plainSeed } from "../../schemas/seed.ts";

const urlsIn = (text, name = "") => parseSeedFile(text, name).seeds.map(({ url }) => url);

test("annotations belong to the next URL alone, and a bad line is named while the rest go on", () => {
  const lines = [
    "# Forums: mine",
    "# depth: 1",
    "# Rate-limit: 0.4 req/s",
    "# max_pages: 5",
    "# priority: 2",
    "# [CDN] cdn.a.test",
    "",
    "a.test/board",
    "not a url",
    "# rate: fast",
    "https://b.test/#top # depth: 3",
  ];
  expect(parseSeedFile(lines.join("\r\n"))).toEqual({
    seeds: [
      { url: "https://a.test/board", depth: 1, rate: 0.4, maxPages: 5, priority: 2 },
      { ...plainSeed("https://b.test/"), depth: 3 },
    ],
    bad: [{ line: 9, text: "not a url", problem: "it is not an http or https URL" }],
    ignored: [{ line: 10, problem: expect.stringContaining('"fast"') }],
    cdns: ["cdn.a.test"],
  });
});

test.each([
  ["rate: 30 per minute", { rate: 0.5 }],
  ["RATE LIMIT = 0,4", { rate: 0.4 }],
  ["max-pages: 1,000 (a big one)", { maxPages: 1000 }],
])("# %s gives %j", (comment, limits) => {
  expect(parseSeedFile(`# ${comment}\na.test`).seeds).toMatchObject([limits]);
});

test.each([
  ["a title above semicolons", "My forums;;\n;;\nName;URL;Notes\nA, the first;https://a.test/;x\n;;\nB;b.test;\n", ""],
  ["no headings", "A,https://a.test/\nB,https://b.test/", ""],
  ["the URL first and no headings", "https://a.test/,A\nhttps://b.test/,B", "seeds.csv"],
  ["one column", '"URL"\n"https://a.test/"\n"https://b.test/"', ""],
  ["a cell with a line break", 'notes,link\n"one\ntwo",https://a.test/\nthree,https://b.test/', ""],
  ["bullets", "- <https://a.test/>\n2. b.test", ""],
])("a file with %s gives its two seeds", (_, text, name) => {
  expect(parseSeedFile(text, name)).toMatchObject({
    seeds: [{ url: "https://a.test/" }, { url: "https://b.test/" }],
    bad: [],
  });
});

test("the same URLs come out of a list and of any table, however it was saved", () => {
  const url = fc.stringMatching(/^https:\/\/[a-c]{1,4}\.test\/[a-c][a-c,;=]{0,6}[a-c]$/);
  const form = fc.constantFrom("list", ",", ";", "\t");
  const property = fc.property(
    fc.array(url, { minLength: 1 }),
    form,
    fc.constantFrom("\n", "\r\n", "\r"),
    fc.boolean(),
    (urls, delimiter, end, bom) => {
      const rows = [["Name", "URL"], ...urls.map((each) => ["a, b; c", each])];
      const lines =
        delimiter === "list"
          ? urls.flatMap((each) => ["# a, b", ` ${each} `, ""])
          : rows.map((row) => row.map((cell) => `"${cell}"`).join(delimiter));
      expect(urlsIn((bom ? "\ufeff" : "") + lines.join(end))).toEqual(urls);
    },
  );
  fc.assert(property, { seed: 7, numRuns: 200 });
});

test("no text makes the parser throw", () => {
  const piece = fc.constantFrom("url", "https://a.test/", '"', ",", ";", "\t", "\n", "#", " ", "depth: ", "1", "é");
  const property = fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
    for (const url of urlsIn(pieces.join(""), "seeds.csv")) expect(URL.canParse(url)).toBe(true);
  });
  fc.assert(property, { seed: 8, numRuns: 300 });
});
