import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { IN_MEMORY, openDatabase } from "../../connectors/sqlite.ts";
import { fuseRankings, readQuery } from "../../dataset/search/search.ts";
import { termsOf, WORD_INDEX } from "../../dataset/search/words.ts";
import { UserError } from "../../schemas/errors.ts";
import { urlId } from "../../schemas/ids.ts";

function wordIndex() {
  const index = WORD_INDEX.open(openDatabase(IN_MEMORY).exec(WORD_INDEX.tables));
  /** `posts` maps each id to its text, or to its fields. */
  const add = (posts, page = {}) => {
    const listed = Object.entries(posts).map(([id, post]) => ({
      ...{ id, date: null, images: [] },
      ...(typeof post === "string" ? { text: post } : post),
    }));
    const blank = { site: "a.test", url: "http://a.test/", title: null, fetchedAt: 1, generation: 0 };
    index.fold({ value: { ...blank, ...page, posts: listed } });
  };
  const find = (text, filter = {}, collection = "posts") => index.find(collection, termsOf(text), "AND", filter, 10);
  return { add, find };
}

describe("keyword search", () => {
  test("it ignores case, accents and endings, and takes phrases and unspaced scripts", () => {
    const { add, find } = wordIndex();
    add({
      a: "Two insulin PUMPS at the café",
      b: "The pump has no insulin",
      c: "自転車屋の隣です",
      d: "車で自宅へ転居",
      e: "ຂ້ອຍມັກກິນເຂົ້າ",
    });
    expect(find("pump insulin").sort()).toEqual(["a", "b"]);
    expect([find('"insulin pump"'), find("cafe"), find("自転車")]).toEqual([["a"], ["a"], ["c"]]);
    expect(find("ກິນ")).toEqual(["e"]);
  });

  test("a title finds its opening post alone, and a description finds its image", () => {
    const { add, find } = wordIndex();
    const images = [{ url: "http://a.test/k.jpg", alt: null, caption: "A red box kite" }];
    add({ a: "Look at this", b: { text: "Mine", images } }, { title: "Kites" });
    expect([find("kite"), find("kite", {}, "images")]).toEqual([["a"], [urlId(images[0].url)]]);
  });

  test("a newer record of a page replaces its words, and a stale one does not", () => {
    const { add, find } = wordIndex();
    add({ a: "first" });
    add({ a: "second" }, { generation: 5 });
    add({ a: "stale" }, { generation: 2 });
    expect(["first", "second", "stale"].map((word) => find(word))).toEqual([[], ["a"], []]);
  });

  test("a replay that changes no word still outranks a stale record, and one that changes a date counts", () => {
    const { add, find } = wordIndex();
    add({ a: "same" });
    add({ a: "same" }, { generation: 5 });
    add({ a: "stale" }, { generation: 2 });
    expect([find("same"), find("same", { since: 0 })]).toEqual([["a"], []]);
    add({ a: { text: "same", date: "2024-05-01" } }, { generation: 6 });
    expect(find("same", { since: 0 })).toEqual(["a"]);
  });

  test("whatever is typed stays text", () => {
    const { add, find } = wordIndex();
    add({ a: "cats and dogs", b: "cats not dogs" });
    expect([find("cats NOT dogs"), find("text:cats"), find("ca*")]).toEqual([["b"], [], []]);
    const unit = fc.constantFrom(..."\"'*^-+:(){} \0\ud800é車", "NEAR", "OR", "cats");
    fc.assert(
      fc.property(fc.string({ unit }), (text) => {
        expect(["a", "b"]).toEqual(expect.arrayContaining(find(text)));
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  test("--until takes in its whole day, month or year, and a date with no zone is UTC", () => {
    const { add, find } = wordIndex();
    const dates = { april: "2024-04-30T23:59:59", may: "2024-05-31T23:00:00Z", june: "2024-05-31T23:00:00-02:00" };
    add({ undated: "x", ...Object.fromEntries(Object.entries(dates).map(([id, date]) => [id, { text: "x", date }])) });
    const within = (flags) => find("x", readQuery("x", { limit: "5", ...flags }).filter);
    expect(within({ since: "2024-05", until: "2024-05" })).toEqual(["may"]);
    expect(within({ until: "2024-04-30" })).toEqual(["april"]);
    expect(within({ until: "2024", site: "https://WWW.a.test/forum" })).toEqual(["april", "june", "may"]);
    expect(within({ site: "b.test" })).toEqual([]);
  });
});

test.each([
  [" ", {}, /nothing to search for/],
  ["x", { since: "yesterday" }, /--since is "yesterday"/],
  ["x", { until: "2023-02-30" }, /--until is "2023-02-30"/],
  ["x", { since: "2024", until: "2023" }, /is after --until/],
  ["x", { limit: "0" }, /--limit is "0"/],
  ["x", { site: "ftp://a.test" }, /--site is/],
])("a search for %j with %j is refused", (text, flags, message) => {
  const read = () => readQuery(text, { limit: "10", ...flags });
  expect(read).toThrow(UserError);
  expect(read).toThrow(message);
});

test("what both rankings have comes before the best of either, and a repeat counts once", () => {
  expect(fuseRankings({ keyword: ["a", "both"], meaning: ["b", "b", "b", "both"] })).toMatchObject([
    { key: "both", matchedBy: ["keyword", "meaning"] },
    { key: "a" },
    { key: "b", matchedBy: ["meaning"] },
  ]);
});
