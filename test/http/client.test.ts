import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { toFetchError } from "../../connectors/http/status.ts";
import { siteClient } from "../../operations/sample-site.ts";
import { UserError } from "../../schemas/errors.ts";
import { DEFAULT_SETTINGS } from "../../schemas/settings/index.ts";
import { reply, startSite } from "../support/site.ts";
import { listen } from "../support/sockets.ts";
import { testHttp } from "./leases.ts";

const options = { accept: "text/html", maxBytes: 10_000, timeoutMs: 5000, allowPrivate: true };
const TEXT = Buffer.from("<p>Grüße</p>".repeat(50));

async function get(handler, more = {}) {
  const site = await startSite({ "/": handler });
  return testHttp().get(site.url(), { ...options, ...more });
}

function drip(_, response) {
  const timer = setInterval(() => response.write("x".repeat(100)), 10);
  response.on("close", () => clearInterval(timer));
}

test("requests name gleaner, keep a forum's query as it is, and share a connection even after a 404", async () => {
  const site = await startSite({ "/": "hello", "/gone": reply(404, {}, "Sorry") });
  const http = testHttp();
  for (const path of ["/?/topic/12-x/", "/gone", "/"]) {
    await http.get(site.url(path), options);
    await sleep(20);
  }
  expect(site.paths()).toEqual(["/?/topic/12-x/", "/gone", "/"]);
  expect(site.log[0].headers["user-agent"]).toMatch(/^gleaner\/\d+\.\d+\.\d+/);
  expect(new Set(site.log.map(({ connection }) => connection)).size).toBe(1);
});

test.each([
  ["gzip", gzipSync(TEXT), "gzip"],
  ["X-Gzip", gzipSync(TEXT), "gzip"],
  ["br", brotliCompressSync(TEXT), "br"],
  ["deflate", deflateSync(TEXT), "deflate"],
  ["deflate", deflateRawSync(TEXT), null],
  ["gzip, br", brotliCompressSync(gzipSync(TEXT)), null],
  ["UTF-8", TEXT, null],
])("a body sent as %s is decompressed (%#)", async (header, bytes, encoding) => {
  const answer = await get(reply(200, { "content-encoding": header }, bytes));
  expect(answer.body).toEqual(TEXT);
  expect(answer.received).toEqual({ encoding, bytes: encoding ? bytes : TEXT });
});

test.each([
  ["a declared size", "too-large", (_, response) => response.writeHead(200, { "content-length": 1e9 }).write("x")],
  ["an endless body", "too-large", drip],
  ["a gzip bomb", "too-large", reply(200, { "content-encoding": "gzip" }, gzipSync(Buffer.alloc(5e6)))],
  ["half a gzip", "bad-encoding", reply(200, { "content-encoding": "gzip" }, gzipSync(TEXT).subarray(0, 25))],
  ["half a brotli", "bad-encoding", reply(200, { "content-encoding": "br" }, brotliCompressSync(TEXT).subarray(0, 12))],
  ["zstd", "bad-encoding", reply(200, { "content-encoding": "zstd" }, "x")],
  ["a hang-up", "connection-failed", (request) => request.socket.destroy()],
  ["something other than HTTP", "connection-failed", (request) => request.socket.end("SSH-2.0\r\n")],
  ["a short body", "connection-failed", ({ socket }) => socket.end("HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nabc")],
  [
    "a short body before a close",
    "connection-failed",
    ({ socket }) => socket.end("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 9\r\n\r\nabc"),
  ],
  [
    "chunks that break off before a close",
    "connection-failed",
    ({ socket }) => socket.end("HTTP/1.1 200 OK\r\nconnection: close\r\ntransfer-encoding: chunked\r\n\r\n1\r\na\r\n"),
  ],
])("%s is refused as %s", async (_, reason, handler) => {
  await expect(get(handler)).rejects.toMatchObject({ reason });
});

test("a body of exactly the limit passes, after early hints", async () => {
  const answer = await get((_, response) => {
    response.writeEarlyHints({ link: "</a.css>; rel=preload" });
    response.end(Buffer.alloc(options.maxBytes));
  });
  expect([answer.status, answer.body.length]).toEqual([200, options.maxBytes]);
});

test("an answer that drips ends in a timeout, and its connection is closed", async () => {
  const site = await startSite({ "/": drip });
  const asked = testHttp().get(site.url(), { ...options, maxBytes: 1e9, timeoutMs: 500 });
  await expect(asked).rejects.toMatchObject({ reason: "timeout" });
  await expect.poll(() => site.log[0].endedAt).toBeDefined();
});

test("the time limit covers a lookup that never answers", async () => {
  const asked = testHttp(() => new Promise(() => {})).get("http://a.test/", { ...options, timeoutMs: 50 });
  await expect(asked).rejects.toMatchObject({ reason: "timeout" });
});

test("closing the client ends a handshake that hangs", async () => {
  const server = createServer((socket) => socket.resume());
  const port = await listen(server);
  const http = testHttp();
  const asked = http.get(`https://127.0.0.1:${port}/`, options).catch((error) => error);
  const [socket] = await once(server, "connection");
  await Promise.all([once(socket, "close"), http.close()]);
  expect(await asked).toMatchObject({ reason: "connection-failed" });
});

test("a server that speaks no TLS, and a bad certificate, are TLS failures", async () => {
  const site = await startSite();
  await expect(testHttp().get(`https://${site.site}/`, options)).rejects.toMatchObject({ reason: "tls-failure" });
  for (const code of ["CERT_HAS_EXPIRED", "DEPTH_ZERO_SELF_SIGNED_CERT", "UNABLE_TO_VERIFY_LEAF_SIGNATURE"]) {
    expect(toFetchError(Object.assign(new Error(code), { code })).reason).toBe("tls-failure");
  }
});

test("a one-off page follows redirects, but not to a private host that the user did not name", async () => {
  const other = await startSite({ "/": "secret" }, { host: "127.0.0.2" });
  const site = await startSite({
    "/old": reply(301, { location: "/new" }),
    "/new": "<p>moved",
    "/out": reply(302, { location: other.url() }),
    "/loop": reply(302, { location: "/loop" }),
  });
  const getPage = async (url, blockHost = []) =>
    siteClient(testHttp(), url, { ...DEFAULT_SETTINGS, rate: 0, blockHost }).page(url);
  expect(await getPage(site.url("/old"))).toMatchObject({ url: site.url("/new"), html: "<p>moved" });
  await expect(getPage(site.url("/out"))).rejects.toThrow(/private-address/);
  await expect(getPage(site.url("/loop"))).rejects.toThrow(/too many redirects/);
  await expect(getPage(site.url("/none"))).rejects.toThrow(/HTTP 404/);
  await expect(getPage("ftp://a.test/")).rejects.toThrow(UserError);
  await expect(getPage(other.url(), [other.site])).rejects.toThrow(/blocked-host/);
  expect(other.log).toEqual([]);
  site.routes["/new"] = '<script id="anubis_challenge"></script>';
  await expect(getPage(site.url("/new"))).rejects.toThrow(/a bot check/);
  site.routes["/robots.txt"] = "User-agent: *\nCrawl-delay: 86400";
  await expect(getPage(site.url("/new"))).rejects.toThrow(/asks for 86400 s/);
});
