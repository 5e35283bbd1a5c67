import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { challengeIn } from "../../connectors/http/challenges.ts";
import { createHttp } from "../../connectors/http/client.ts";
import { readCookieFile } from "../../connectors/http/cookie-file.ts";
import { Credentials } from "../../connectors/http/credentials.ts";
import { HTML } from "../../connectors/http/html.ts";
import { optOutsIn } from "../../connectors/http/opt-outs.ts";
import { parseRobots } from "../../connectors/http/robots.ts";
import { readListing } from "../../processors/fetcher/listings.ts";
import { matchesWildcards } from "../../schemas/url-patterns.ts";
import { scratch } from "../support/scratch.ts";
import { reply, startSite } from "../support/site.ts";
import { resolveTestNames } from "./leases.ts";

test.each([
  ["User-agent: *\nDisallow: /%7Ea", "/~a", false],
  ["User-agent: *\nDisallow: /é", "/%c3%a9", false],
  ["User-agent: *\nDisallow: /\nAllow: /a", "/a", true],
  ["User-agent: *\nDisallow: /\n\nUser-agent: Gleaner\nDisallow:", "/a", true],
  ["User-agent: gleaner\nSitemap: /s.xml\nUser-agent: other\nDisallow: /", "/a", false],
])("the robots.txt %j allows %s: %s", (text, path, allowed) => {
  expect(parseRobots(text).allows(`http://a.test${path}`)).toBe(allowed);
});

test.each([
  ["User-agent: *\nContent-Signal: search=yes,ai-train=no\nAllow: /", false],
  ["Content-Signal: ai-train=no\nUser-agent: other\nDisallow: /", false],
  ["# Content-Signal: ai-train=no\nUser-agent: *\nDisallow: /a", true],
  ["User-agent: other\nContent-Signal: ai-train=no", true],
  ["User-agent: *\nContent-Signal: ai-train=no\nContent-Signal: /a ai-train=yes", true],
])("the robots.txt %j allows training: %s", (text, allowed) => {
  expect(parseRobots(text).allowsTraining("http://a.test/a")).toBe(allowed);
});

test.each([
  ["max-image-preview:none, index", []],
  ["None", ["noindex", "nofollow"]],
  ["unavailable_after: 25 Jun 2030 15:00:00 PST, noai", ["noai"]],
  ["otherbot: noindex, nofollow, gleaner: noimageai", ["noimageai"]],
])("X-Robots-Tag: %s opts out of %j", (value, optOuts) => {
  expect([...optOutsIn([["x-robots-tag", value]], []).keys()]).toEqual(optOuts);
});

test("a page that talks of a challenge, or has a CAPTCHA on its form, is not one", () => {
  const judge = (status, html) => challengeIn({ status, headers: {}, body: Buffer.from(html) })?.reason;
  expect(judge(200, '<p>&lt;script>_cf_chl_opt</p><div class="g-recaptcha"></div>')).toBeUndefined();
  expect(judge(403, '<div class="g-recaptcha"></div>')).toBe("challenge");
});

test("a pattern matches exactly when the same regular expression does", () => {
  const property = fc.property(
    fc.stringMatching(/^[ab*]{0,6}\$?$/),
    fc.stringMatching(/^[ab]{0,8}$/),
    (pattern, text) => {
      expect(matchesWildcards(pattern, text)).toBe(new RegExp(`^${pattern.replaceAll("*", ".*")}`).test(text));
    },
  );
  fc.assert(property, { seed: 6, numRuns: 500 });
});

test.each([
  [
    '<feed><entry><link rel="replies" href="/c"/><link href="/t?a&amp;b"/><updated>2024-01-02T03:04:05Z</updated></entry></feed>',
  ],
  ["<rss><item><link><![CDATA[/t?a&b#c1]]></link><pubDate>Tue, 02 Jan 2024 03:04:05 +0000</pubDate></item></rss>"],
  [
    "<urlset><url><image:image><image:loc>/i</image:loc></image:image><loc> /t?a&amp;b </loc><lastmod>2024-01-02T04:04:05+01:00</lastmod></url>",
  ],
])("%s lists one dated page", async (xml) => {
  expect(await readListing("http://a.test/f", Buffer.from(xml))).toEqual([
    { url: "http://a.test/t?a&b", modifiedAt: Date.UTC(2024, 0, 2, 3, 4, 5), nested: false },
  ]);
});

test("a cookie goes to its own domain, path and scheme, and never on behalf of another site", () => {
  const file = join(scratch(), "cookies.txt");
  const lines = [
    ".a.test\tTRUE\t/\tFALSE\t0\twide\t1",
    "a.test FALSE /f TRUE 9999999999 narrow 2",
    '"a.test"\t"FALSE"\t"/"\t"FALSE"\t"5E+00"\t"old"\t"3"',
    "a SECRET",
  ];
  writeFileSync(file, `\ufeff# Netscape HTTP Cookie File\r\n${lines.join("\r\n")}`);
  const warn = vi.fn();
  const credentials = new Credentials({}, readCookieFile(file, warn));
  const sent = (url, site = "a.test") => credentials.headersFor(url, site).headers.cookie;
  expect([sent("https://a.test/f/1"), sent("http://a.test/f"), sent("https://img.a.test/f")]).toEqual([
    "narrow=2; wide=1",
    "wide=1",
    "wide=1",
  ]);
  expect([sent("https://nota.test/"), sent("https://a.test/", "b.test")]).toEqual([undefined, undefined]);
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/line 5: not a cookie in the Netscape format; left out$/)]]);
});

test("a proxy gets the requests and its own password, a refusal by it stops the run, and the address guard holds", async () => {
  const password = `Basic ${btoa("me:pass")}`;
  const proxy = await startSite({
    "http://forum.invalid/odd": reply(200, { "content-type": "x/407" }),
    "*": (request, response) =>
      reply(request.headers["proxy-authorization"] === password ? 200 : 407)(request, response),
  });
  const get = (user, url) => {
    const http = createHttp({ resolve: resolveTestNames, proxy: `http://${user}@${proxy.site}` });
    onTestFinished(() => http.close());
    return http.get(url, { ...HTML, timeoutMs: 30_000, allowPrivate: false });
  };
  expect((await get("me:pass", "http://forum.invalid/t")).status).toBe(200);
  await expect(get("me:pass", "http://loopback.test/")).rejects.toMatchObject({ reason: "private-address" });
  expect(proxy.paths()).toEqual(["http://forum.invalid/t"]);
  await expect(get("me:pass", "http://forum.invalid/odd")).rejects.toMatchObject({ reason: "not-html" });
  await expect(get("me:wrong", "http://forum.invalid/")).rejects.toThrow(/^The proxy at [\d.:]+ answers 407/);
});

test.for([
  ["a permalink guid", "<rss><channel><item><guid>http://a.test/1</guid></item></channel></rss>", ["/1"]],
  ["a link after a guid", "<rss><item><guid>http://a.test/?p=1</guid><link>/1</link></item></rss>", ["/1"]],
  [
    "guids that are no address",
    '<rss><item><guid isPermaLink="false">http://a.test/1</guid></item><item><guid>17</guid></item></rss>',
    [],
  ],
  ["prefixed Atom", '<a:feed><a:entry><a:link href="/1"/></a:entry></a:feed>', ["/1"]],
  [
    "a prefixed sitemap",
    "<ns0:urlset><ns0:url><ns1:loc>/1.jpg</ns1:loc><ns0:loc>/1</ns0:loc></ns0:url></ns0:urlset>",
    ["/1"],
  ],
  [
    "nested xml:base",
    '<feed xml:base="/blog/"><entry xml:base="2020/"><link href="1"/></entry><entry><link href="2"/></entry></feed>',
    ["/blog/2020/1", "/blog/2"],
  ],
])("a listing with %s is read", async ([, xml, paths]) => {
  const listed = await readListing("http://a.test/feeds/all.xml", Buffer.from(xml));
  expect(listed.map(({ url }) => url)).toEqual(paths.map((path) => `http://a.test${path}`));
});
