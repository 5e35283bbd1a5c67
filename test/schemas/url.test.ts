import fc from "fast-check";
import { expect, test } from "vitest";
import { checkSeed, plainSeed, withoutCredentials } from "../../schemas/seed.ts";
import { cleanUrl, originOf, siteOf, urlKey } from "../../schemas/url.ts";
import { namesHost } from "../../schemas/url-patterns.ts";

const SID = "0123456789abcdef0123456789abcdef";

test.each([
  ["HTTP://Example.COM:80/a/../b#c", "http://example.com/b"],
  ["https://a.test/index.php?/topic/12-x/&page=2", "https://a.test/index.php?/topic/12-x/&page=2"],
  [`https://a.test/viewtopic.php?t=5&sid=${SID}&utm_source=x`, "https://a.test/viewtopic.php?t=5"],
  ["https://a.test/story?sid=12&s=kites", "https://a.test/story?sid=12&s=kites"],
  ["https://me:secret@a.test/t;jsessionid=A1?", "https://a.test/t"],
  ["mailto:someone@a.test", null],
  ["javascript:void(0)", null],
])("%s is fetched as %s", (input, clean) => {
  expect(cleanUrl(input)).toBe(clean);
});

test("cleaning twice changes nothing, and origin and site agree with the URL standard", () => {
  const property = fc.property(
    fc.webUrl({
      withQueryParameters: true,
      withFragments: true,
      authoritySettings: { withPort: true, withIPv6: true },
    }),
    (input) => {
      const url = cleanUrl(input);
      fc.pre(url !== null);
      expect([cleanUrl(url), originOf(url), siteOf(url)]).toEqual([
        url,
        new URL(url).origin,
        new URL(url).host.replace(/^www\./, ""),
      ]);
    },
  );
  fc.assert(property, { seed: 4, numRuns: 300 });
});

test("the key ignores scheme, www., order and tracking, and nothing else", () => {
  const pairs = fc
    .uniqueArray(fc.stringMatching(/^[a-r]{1,3}$/), { minLength: 1 })
    .map((names) => names.map((name, at) => `${name}=${at}`));
  const property = fc.property(pairs, (query) => {
    const key = (url) => urlKey(cleanUrl(url));
    const plain = key(`http://a.test/~p?${query.join("&")}`);
    expect(key(`https://www.a.test/%7ep?fbclid=1&${query.toReversed().join("&")}#top`)).toBe(plain);
    expect(key(`http://a.test/~P?${query.join("&")}`)).not.toBe(plain);
    expect(key(`http://a.test/~p?${query.join("&")}0`)).not.toBe(plain);
  });
  fc.assert(property, { seed: 5 });
});

test.each([
  ["forum.example.org/board", { url: "https://forum.example.org/board" }],
  ["ftp://a.test/", { problem: "it is not an http or https URL" }],
  ["kites", { problem: "it is not an http or https URL" }],
  ["https://me:secret@a.test/", { problem: "it holds a user name or password" }],
  ["https://a.test/\nhttps://b.test/", { problem: "it has several lines, and a seed is one URL" }],
])("the seed %j gives %j", (input, expected) => {
  expect(checkSeed(plainSeed(input))).toMatchObject(expected);
});

test.each([
  ["https://me:secret@a.test/", "https://***@a.test/"],
  ["https://token@a.test/", "https://***@a.test/"],
  ["me:secret@a.test/forum", "***@a.test/forum"],
  ['"http://key:se/cr#et@a.test:9000/bucket"', '"http://***@a.test:9000/bucket"'],
  ["ftp://a.test:21/@ann", "ftp://a.test:21/@ann"],
  ["ftp://a.test/@ann", "ftp://a.test/@ann"],
])("%s is shown as %s", (input, shown) => {
  expect(withoutCredentials(input)).toBe(shown);
});

test("an allowed host counts on any port, or on the one that it names, even the usual one", () => {
  const allows = (host) =>
    ["http://a.test/", "https://a.test/", "http://a.test:81/"].map((url) => namesHost([host], url));
  expect(["A.test", "a.test:80", "a.test:81"].map(allows)).toEqual([
    [true, true, true],
    [true, false, false],
    [false, false, true],
  ]);
});
