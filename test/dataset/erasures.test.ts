import { expect, test } from "vitest";
import { marksOf, readErasureRequest } from "../../operations/forget/request.ts";
import { Erasures } from "../../schemas/erasures.ts";
import { redact } from "../../schemas/topics.ts";
import { at, page, post } from "./records.ts";

const order = (given) => readErasureRequest({ urls: [], sites: [], authors: [], ...given });

function erasing(given) {
  const erasures = new Erasures();
  for (const mark of marksOf(order(given), erasures)) erasures.marks.add(mark);
  return erasures;
}

const { value: thread } = page("p", [
  post("a", { author: "Ann  Lee", authorUrl: at("u/7/") }),
  post("b", { author: "Ann" }),
]);

test.each([
  [{ urls: ["http://www.a.test/p#reply"] }, undefined],
  [{ urls: ["a.test/p2"] }, "ab"],
  [{ sites: ["https://www.A.test/"] }, undefined],
  [{ sites: ["sub.a.test", "a.test:8080"] }, "ab"],
  [{ authors: ["@ann lee"] }, "b"],
  [{ authors: ["https://a.test/u/7"] }, "b"],
  [{ authors: ["Ann"], sites: ["a.test"] }, "a"],
  [{ authors: ["Ann"], sites: ["b.test"] }, "ab"],
])("forgetting %j leaves the posts %j", (given, ids) => {
  expect(
    redact("posts", thread, erasing(given))
      ?.posts.map(({ id }) => id)
      .join(""),
  ).toBe(ids);
});

test("the vectors of the other posts of a page keep their own numbers", () => {
  const erasures = new Erasures();
  erasures.marks.add(erasures.postMark("b"));
  const items = [
    ["a", 1],
    ["b", 2],
    ["c", 1],
  ].map(([postId, chunks]) => ({ postId, chunks }));
  expect(
    redact("vectors", { site: "a.test", url: at("p"), items, floats: Buffer.from("aabbbbcc") }, erasures),
  ).toMatchObject({
    items: [items[0], items[2]],
    floats: Buffer.from("aacc"),
  });
});

test.each([
  [{ sites: ["https://a.test/forum/"] }, /takes a whole site.*--site a.test, or use --url/],
  [{ urls: ["not a url"] }, /--url is "not a url"/],
  [{ authors: [" "] }, /--author is empty/],
  [{ authors: ["Ann"], urls: [at("p")] }, /two commands/],
])("forgetting %j is refused", (given, message) => {
  expect(() => order(given)).toThrow(message);
});
