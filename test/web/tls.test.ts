/** @module-tag tools */
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:tls";
import { expect, test } from "vitest";
import { certificate } from "../support/certificate.ts";
import { startForum } from "../support/forum.ts";
import { embeddedProject } from "../support/gleaner.ts";
import { listen, splice } from "../support/sockets.ts";
import { FAST } from "./pages.ts";

/** Puts TLS before a plain server. */
const secured = (port, { both }) =>
  listen(createTlsServer({ key: readFileSync(both), cert: readFileSync(both) }, (client) => splice(client, port)));

async function secureForum() {
  const [forum, identity] = [await startForum({ threads: 3, pictures: 1 }), certificate()];
  const port = await secured(forum.port, identity);
  return { forum, identity, port, url: `https://127.0.0.1:${port}/`, trust: { NODE_EXTRA_CA_CERTS: identity.cert } };
}

/** A proxy that opens tunnels to one port, for one user. */
async function tunnelsTo(port) {
  const asked = [];
  const server = createServer().on("connect", ({ url, headers }, client) => {
    client.on("error", () => {});
    if (headers["proxy-authorization"] !== `Basic ${btoa("me:pass")}`) return client.end("HTTP/1.1 407 Who\r\n\r\n");
    asked.push(url);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    splice(client, port);
  });
  return { asked, port: await listen(server) };
}

const sizes = async (project) => [(await project.rows("posts")).length, (await project.rows("images")).length];

test("an HTTPS site is asked nothing until its certificate is trusted, and is then crawled whole", async () => {
  const { forum, url, trust } = await secureForum();
  const wary = embeddedProject();
  const refused = await wary.run("crawl", url, ...FAST);
  expect([refused.code, refused.stdout]).toEqual([3, expect.stringContaining("tls-failure")]);
  expect(forum.paths()).toEqual([]);
  const trusting = embeddedProject({ ...wary.env, ...trust });
  await trusting.ok("crawl", url, ...FAST);
  expect(await sizes(trusting)).toEqual([9, 3]);
});

test.for(["http", "https"])(
  "an HTTPS site is crawled through an %s proxy, whose password it never sees",
  async (scheme) => {
    const { forum, identity, port, url, trust } = await secureForum();
    const proxy = await tunnelsTo(port);
    const address = `127.0.0.1:${scheme === "https" ? await secured(proxy.port, identity) : proxy.port}`;
    const project = embeddedProject(trust);
    const denied = await project.run("crawl", url, ...FAST, "--proxy", `${scheme}://me:wrong@${address}`);
    expect([denied.code, denied.stderr]).toEqual([1, expect.stringContaining("answers 407")]);
    await project.ok("crawl", url, ...FAST, "--proxy", `${scheme}://me:pass@${address}`);
    expect(await sizes(project)).toEqual([9, 3]);
    expect(new Set(proxy.asked)).toEqual(new Set([`127.0.0.1:${port}`]));
    expect(forum.log.filter(({ headers }) => "proxy-authorization" in headers)).toEqual([]);
  },
);
