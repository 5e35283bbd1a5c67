import { randomBytes } from "node:crypto";
import { brotliCompressSync, brotliDecompressSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { getContent } from "../../connectors/blobs/blobs.ts";
import { reply, startSite } from "../support/site.ts";
import { lease, testFetcher } from "./leases.ts";

async function fetchOne(handler, members = {}) {
  const site = await startSite({ "/a": handler });
  const { fetch, blobs } = testFetcher();
  return { ...(await fetch(site.url("/a"), members)), site, blobs };
}

describe("pages", () => {
  test("a plain page is stored compressed, with one outcome and no cookie", async () => {
    const { outputs, page, site } = await fetchOne(reply(200, { "set-cookie": "a=b", etag: '"1"' }, "<p>Hi"), {
      step: 3,
    });
    expect(page).toMatchObject({ url: site.url("/a"), site: site.site, status: 200, compression: "br" });
    expect(brotliDecompressSync(page.body).toString()).toBe("<p>Hi");
    expect(Object.keys(page.headers).sort()).toEqual(["content-type", "date", "etag"]);
    expect(outputs["crawl-events"]).toMatchObject([
      { site: site.site, outcome: { result: "fetched", step: 3, reason: null, sentAt: expect.any(Number) } },
    ]);
  });

  test("a compressed page is stored as it came", async () => {
    const body = brotliCompressSync("<p>Hi");
    const { page } = await fetchOne(reply(200, { "content-encoding": "br" }, body));
    expect(page).toMatchObject({ compression: "br", body, bodySha256: null });
  });

  test("a page too large for a record goes to the blob store", async () => {
    const body = randomBytes(1_000_000);
    const { page, blobs } = await fetchOne(reply(200, {}, body));
    expect(page.body).toBeNull();
    expect(brotliDecompressSync(await getContent(blobs, page.bodySha256)).equals(body)).toBe(true);
  });

  test("a film is refused without waiting for its body", async () => {
    const { rejection } = await fetchOne((_, response) =>
      response.writeHead(200, { "content-type": "video/mp4" }).write("x"),
    );
    expect(rejection).toMatchObject({ kind: "page", reason: "not-html", detail: "video/mp4", generation: 0 });
  });

  test("an answer with no type is a page only if it starts with a tag", async () => {
    expect((await fetchOne((_, response) => response.end("\ufeff\n<html>"))).page).toBeDefined();
    expect((await fetchOne((_, response) => response.end("%PDF-1.7"))).rejection.reason).toBe("not-html");
  });

  test("an abandoned lease fails as a dead letter", async () => {
    const outputs = (await testFetcher().fetcher).abandon(
      { value: lease("http://a.test/") },
      { reason: "dead-letter", detail: "boom" },
    );
    expect(outputs).toMatchObject({ "crawl-events": [{ outcome: { result: "failed", reason: "dead-letter" } }] });
  });
});

describe("failures", () => {
  test.each([
    [204, "rejected", "http-error", false],
    [304, "rejected", "http-error", false],
    [400, "rejected", "http-error", false],
    [403, "rejected", "forbidden", false],
    [410, "rejected", "not-found", false],
    [408, "retry", "timeout", true],
    [429, "retry", "rate-limited", true],
    [500, "retry", "server-error", false],
    [503, "retry", "server-error", true],
  ])("status %i gives %s with %s", async (status, result, reason, hostFault) => {
    const { outcome, rejection } = await fetchOne(reply(status));
    expect(outcome).toMatchObject({ result, reason, hostFault });
    expect(rejection?.reason).toBe(result === "rejected" ? reason : undefined);
  });

  test("the last try fails and rejects the subject, unless there is a fallback", async () => {
    const last = { retriesLeft: 0, subject: "http://a.test/first" };
    expect(await fetchOne(reply(500), last)).toMatchObject({
      outcome: { result: "failed" },
      rejection: { url: last.subject, reason: "server-error" },
    });
    expect((await fetchOne(reply(500), { ...last, hasFallback: true })).rejection).toBeUndefined();
  });

  test.each([
    ["7", 7000],
    ["Wed, 01 Jan 2020 00:00:30 GMT", 30_000],
    ["Wed Jan  1 00:00:30 2020", 30_000],
    ["Tue, 31 Dec 2019 00:00:00 GMT", 0],
    ["9".repeat(30), 2 ** 31 - 1],
    ["in 5", null],
  ])("Retry-After: %s is read", async (value, ms) => {
    const { outcome } = await fetchOne(reply(429, { "retry-after": value, date: "Wed, 01 Jan 2020 00:00:00 GMT" }));
    expect(outcome.retryAfterMs).toBe(ms);
  });

  test("with no network, a remote host is offline and a loopback one is at fault", async () => {
    const site = await startSite();
    await site.close();
    const { fetch } = testFetcher({ networkIsUp: () => false });
    expect(await fetch("http://nowhere.invalid/", { retriesLeft: 0 })).toMatchObject({
      outcome: { result: "offline", hostFault: false },
      rejection: undefined,
    });
    for (const url of [site.url(), `http://a.test:${site.port}/`]) {
      expect((await fetch(url)).outcome).toMatchObject({
        result: "retry",
        reason: "connection-failed",
        hostFault: true,
      });
    }
    const { outcome } = await testFetcher().fetch("http://nowhere.invalid/");
    expect(outcome).toMatchObject({ result: "retry", reason: "dns-failure", hostFault: true });
  });
});

describe("redirects", () => {
  test.each([
    ["page", "/b?utm_source=x#top", "redirect", "/b", "redirected"],
    ["page", "/%61", "redirect", "/%61", undefined],
    ["page", Buffer.from("/é").toString("latin1"), "redirect", "/%C3%A9", "redirected"],
    ["page", "/\xe9", "redirect", "/%E9", "redirected"],
    ["page", "http://b.test/", "rejected", "http://b.test/", "off-site"],
    ["page", "mailto:a@b.test", "rejected", null, "bad-redirect"],
    ["page", "", "rejected", null, "bad-redirect"],
    ["image", "http://b.test/", "redirect", "http://b.test/", undefined],
    ["robots", "http://b.test/", "redirect", "http://b.test/", undefined],
  ])("a redirect of kind %s to '%s' gives %s", async (kind, location, result, target, reason) => {
    const head = `HTTP/1.1 302 Found\r\nlocation: ${location}\r\ncontent-length: 0\r\n\r\n`;
    const { outcome, rejection, site } = await fetchOne(({ socket }) => socket.end(head, "latin1"), { kind });
    expect(outcome).toMatchObject({ result, location: target && new URL(target, site.origin).href });
    expect(rejection?.reason).toBe(reason);
    expect(site.log).toHaveLength(1);
  });

  test("a guess follows a redirect only to the same file on the same site", async () => {
    const resultOf = async (location) =>
      (await fetchOne(reply(301, { location }), { kind: "sitemap", guessed: true })).outcome.result;
    const results = await Promise.all(["/wp-sitemap.xml", "/", "http://b.test/sitemap.xml"].map(resultOf));
    expect(results).toEqual(["redirect", "rejected", "rejected"]);
  });

  test("one redirect too many is refused", async () => {
    const { rejection } = await fetchOne(reply(301, { location: "/b" }), { redirectsLeft: 0 });
    expect(rejection.reason).toBe("bad-redirect");
  });
});

describe("robots.txt", () => {
  const robots = { kind: "robots", redirectsLeft: 0, retriesLeft: 0 };

  test.each([
    ["rules of any type", reply(200, { "content-type": "image/png" }, "\ufeffDisallow: /"), "fetched", "Disallow: /"],
    ["a 403", reply(403, {}, "Disallow: /"), "fetched", ""],
    ["too many redirects", reply(301, { location: "/b" }), "fetched", ""],
    ["a 429", reply(429), "failed", null],
    ["a 503", reply(503), "failed", null],
    ["bad gzip", reply(200, { "content-encoding": "gzip" }, "Disallow: /"), "failed", null],
  ])("%s gives an outcome and nothing else", async (_, handler, result, robotsTxt) => {
    const { outputs, outcome } = await fetchOne(handler, robots);
    expect(outcome).toMatchObject({ result, robotsTxt });
    expect(Object.keys(outputs)).toEqual(["crawl-events"]);
  });

  test.each(["identity", "gzip"])("a long file sent as %s is cut to whole lines within 500 KiB", async (encoding) => {
    const text = randomBytes(900_000).toString("hex").replace(/.{50}/g, "Disallow: /$&\n");
    const body = encoding === "gzip" ? gzipSync(text) : text;
    const { outcome } = await fetchOne(reply(200, { "content-encoding": encoding }, body), robots);
    expect(outcome.robotsTxt === text.slice(0, text.lastIndexOf("\n", 500 * 1024 - 1) + 1)).toBe(true);
  });

  test("bytes that are not text cannot swell the outcome", async () => {
    const { outcome } = await fetchOne(reply(200, {}, Buffer.alloc(400_000, "ffffff0a", "hex")), robots);
    expect(Buffer.byteLength(outcome.robotsTxt)).toBeLessThanOrEqual(500 * 1024);
  });
});
