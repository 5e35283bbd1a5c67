import { expect, onTestFinished, test } from "vitest";
import { s3Blobs } from "../../connectors/blobs/s3.ts";
import { Outage, UserError } from "../../schemas/errors.ts";
import { reply, startSite } from "../support/site.ts";

async function blobsServedBy(handler) {
  const site = await startSite({ "*": handler });
  const credentials = { accessKeyId: "a", secretAccessKey: "b" };
  const blobs = s3Blobs({ url: site.url("/bucket"), prefix: "project", credentials, timeoutMs: 300 });
  onTestFinished(blobs.close);
  return { site, blobs };
}

test.each([
  ["returns 502 from a proxy", reply(502, {}, "<html><h1>Bad gateway<br></html>")],
  ["returns 429", reply(429)],
  ["hangs up", ({ socket }) => socket.destroy()],
  ["never responds", () => {}],
  ["stalls within a blob", (_, response) => response.writeHead(200, { "content-length": 9 }).write("abc")],
  ["breaks off a blob", ({ socket }) => socket.end("HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nabc")],
])("a server that %s is an outage", async (_, handler) => {
  const { blobs } = await blobsServedBy(handler);
  await expect(blobs.get("a")).rejects.toThrow(Outage);
});

test("a server that is down is an outage that names it", async () => {
  const { site, blobs } = await blobsServedBy(reply(200));
  await site.close();
  const error = await blobs.put("a", Buffer.from("a")).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(Outage);
  expect(error).toMatchObject({ service: "s3", serviceName: `S3 at ${site.url("/bucket")}` });
  expect(error.message).toContain(`${error.serviceName} cannot be reached: `);
});

test("a web server's 404 is not taken for a missing blob", async () => {
  const { site, blobs } = await blobsServedBy(reply(404, {}, "<html>Not found<br></html>"));
  await expect(blobs.get("posts/a.json")).rejects.toThrow(UserError);
  expect(site.paths()[0]).toMatch(/^\/bucket\/project\/posts\/a\.json/);
});

test("an endpoint with no credentials in variables or a profile is refused, and gets no request", async () => {
  const site = await startSite();
  const env = { AWS_SHARED_CREDENTIALS_FILE: "/absent", AWS_CONFIG_FILE: "/absent" };
  const blobs = s3Blobs({ url: site.url("/bucket"), prefix: "project", env });
  await expect(blobs.get("a")).rejects.toThrow(/no credentials.*Set AWS_ACCESS_KEY_ID/);
  expect(site.paths()).toEqual([]);
});
