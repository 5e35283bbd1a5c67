import { expect, test } from "vitest";
import { siteClient } from "../../operations/sample-site.ts";
import { DEFAULT_SETTINGS } from "../../schemas/settings/index.ts";
import { reply, startSite } from "../support/site.ts";
import { testFetcher, testHttp } from "./leases.ts";

const hops = (name, count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, at) => [`/${name}${at}`, reply(302, { location: `/${name}${at + 1}` })]),
  );

async function clientOf(routes, settings = {}) {
  const site = await startSite(routes);
  const client = siteClient(testHttp(), site.url(), { ...DEFAULT_SETTINGS, rate: 0, ...settings });
  return { site, get: (path) => client.page(site.url(path)) };
}

test("ten redirects are followed and no more, each under robots.txt, which is read once", async () => {
  const routes = { ...hops("a", 10), ...hops("b", 11), "/in": reply(302, { location: "/secret" }), "*": "<p>here" };
  const { site, get } = await clientOf({ ...routes, "/robots.txt": "User-agent: *\nDisallow: /secret" });
  expect(await get("/a0")).toMatchObject({ url: site.url("/a10") });
  await expect(get("/b0")).rejects.toThrow(/too many redirects/);
  await expect(get("/in")).rejects.toThrow(/robots.txt forbids/);
  expect(site.paths().filter((path) => /robots|secret/.test(path))).toEqual(["/robots.txt"]);
});

test.each([
  ["is missing", reply(404, {}, "User-agent: *\nDisallow: /"), true],
  ["redirects for ever", reply(302, { location: "/robots.txt" }), true],
  ["fails", reply(503), false],
  ["is rate-limited", reply(429), false],
])("a robots.txt that %s means what it does in a crawl", async (_, robots, isAllowed) => {
  const { site, get } = await clientOf({ "/robots.txt": robots, "/": "<p>here" });
  const got = await get("/").then(
    ({ html }) => html,
    ({ message }) => message,
  );
  expect(got).toMatch(isAllowed ? "<p>here" : /robots-unreachable/);
  expect(site.paths().includes("/")).toBe(isAllowed);
  const { outcome } = await testFetcher().fetch(site.url("/robots.txt"), { kind: "robots", redirectsLeft: 0 });
  expect(outcome.robotsTxt).toBe(isAllowed ? "" : null);
});

test("a Crawl-delay that is longer than the rate's is kept between pages", async () => {
  const { site, get } = await clientOf({ "/robots.txt": "User-agent: *\nCrawl-delay: 0.3", "*": "<p>" }, { rate: 100 });
  const start = performance.now();
  for (const path of ["/a", "/b"]) await get(path);
  expect(site.log.at(-1).at - start).toBeGreaterThanOrEqual(600);
});
