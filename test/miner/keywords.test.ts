import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { listedLines } from "../../cli/input/settings.ts";
import { keywordMatcher } from "../../extraction/text/keywords.ts";
import { SETTINGS } from "../../schemas/settings/index.ts";
import { mine, QUICK, thread } from "./pages.ts";

test.for([
  ["insulin", "Her INSULIN, chilled", true],
  ["insulin", "insulinoma", false],
  ["art", "départ", false],
  ["diabet*", "un diabétique", true],
  ["diabet*", "prediabetes", false],
  ["diabète", "DIABETE", true],
  ["blood sugar", "blood-\nsugar", true],
  ["blood sugar", "blood and sugar", false],
  ["straße", "STRASSE", true],
  ["диабет", "Диабет 1 типа", true],
  ["диабет", "диабетик", false],
  ["мой", "мои", false],
  ["糖尿病", "我有糖尿病了", true],
  ["CGM", "私のCGMは", true],
  ["मधु", "मधुमेह", false],
  ["c++", "I write C++ daily", true],
  ["c++", "vitamin C", false],
])("%s in %j is %s", ([keyword, text, found]) => {
  expect(keywordMatcher([keyword])(text)).toEqual(found ? [keyword] : []);
});

test("any keyword that the settings accept finds itself", () => {
  const keywords = fc
    .string({ unit: "grapheme", minLength: 1 })
    .filter((text) => SETTINGS.keywords.parser.safeParse([text]).success);
  fc.assert(
    fc.property(keywords, (keyword) => {
      expect(keywordMatcher([keyword])(`so ${keyword} then`)).toEqual([keyword]);
    }),
    QUICK,
  );
});

test("a match anywhere keeps the whole page, unless only matching posts are asked for", async () => {
  const kept = async (keyword, match) =>
    (await mine(thread(), { keywords: [keyword], match })).posts.map(({ position, keywords }) => [
      position,
      ...keywords,
    ]);
  expect(await kept("protein", "page")).toEqual([[1], [2, "protein"], [3]]);
  expect(await kept("protein", "post")).toEqual([[2, "protein"]]);
  expect(await kept("sourdough", "page")).toHaveLength(3);
  expect(await kept("sourdough", "post")).toEqual([[1, "sourdough"]]);
});

test("a page with no match is rejected, and still gives its links", async () => {
  const { posts, refusal, links } = await mine(thread(), { keywords: ["pasta"] });
  expect([posts, refusal.reason]).toEqual([[], "no-keyword"]);
  expect(links.length).toBeGreaterThan(0);
});

test("a star anywhere but at the end is refused", () => {
  for (const keyword of ["*", "*itis", "a*b"])
    expect(SETTINGS.keywords.parser.safeParse(keyword).error.message).toContain("prefix");
});

test("the example keywords find talk of diabetes in four languages, and not of baking", () => {
  const lines = listedLines(readFileSync(new URL("../../seeds/diabetes-keywords.txt", import.meta.url), "utf8"));
  const matches = keywordMatcher(SETTINGS.keywords.parser.parse(lines.map(({ text }) => text)));
  const texts = ["My blood sugars are up", "Blutzuckerwerte", "ma glycémie", "soy diabético", "two cups of sugar"];
  expect(texts.map(matches)).toEqual([["blood sugar*"], ["Blutzucker*"], ["glycémie*"], ["diabet*"], []]);
});
