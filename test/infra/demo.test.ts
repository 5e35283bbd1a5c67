import { expect, onTestFinished, test } from "vitest";
import { hammingDistance, RADIUS } from "../../processors/dedup/hamming.ts";
import { compare } from "../../processors/dedup/task.ts";
import { detect } from "../../processors/detector/task.ts";
import { inspect } from "../../processors/downloader/task.ts";
import { sha256 } from "../../schemas/ids.ts";
import { DEFAULT_SETTINGS } from "../../schemas/settings/index.ts";
import { DEMO_FACTS, serveDemo } from "../../seeds/demo/serve.ts";
import { needShared, shared } from "../support/shared.ts";

/** Follows every link and image of the demo, all of which must be paths on the demo itself. */
async function walkDemo() {
  const demo = await serveDemo(0);
  onTestFinished(demo.close);
  const paths = new Set(["/", "/robots.txt"]);
  const found = [];
  for (const path of paths) {
    expect(path).toMatch(/^\/(?!\/)/);
    const response = await fetch(new URL(path, demo.url));
    const [type, bytes] = [response.headers.get("content-type"), Buffer.from(await response.arrayBuffer())];
    const html = type.startsWith("text/html") ? bytes.toString() : "";
    for (const [, target] of html.matchAll(/(?:href|src)="([^"#]+)"/g)) paths.add(target);
    found.push({ path, status: response.status, bytes, html });
  }
  return found;
}

async function demoImages() {
  const uploads = (await walkDemo()).filter(({ path }) => path.startsWith("/uploads/"));
  return Promise.all(
    uploads.map(async ({ bytes }) => ({ ...(await inspect({ bytes, minSide: 1, maxPixels: 1e7 })), bytes })),
  );
}

test("the demo's links lead to the pages and posts that its facts count, one dead link and one forbidden page", async () => {
  const found = await walkDemo();
  const pages = found.filter(({ path, status, html }) => html && status === 200 && path !== DEMO_FACTS.forbiddenPath);
  expect(pages).toHaveLength(DEMO_FACTS.pages);
  expect(new Set(pages.flatMap(({ html }) => html.match(/id="post-\d+"/g) ?? [])).size).toBe(DEMO_FACTS.posts);
  expect(found.filter(({ status }) => status !== 200).map(({ path }) => path)).toEqual([DEMO_FACTS.deadPath]);
  expect(found.map(({ path }) => path)).toContain(DEMO_FACTS.forbiddenPath);
  expect(found[1].bytes.toString()).toContain(`Disallow: ${DEMO_FACTS.forbiddenPath}`);
});

test("the demo serves the same bytes every time", async () => {
  const hashes = async () => (await walkDemo()).map(({ bytes }) => sha256(bytes));
  expect(await hashes()).toEqual(await hashes());
});

test("the demo's copies are the ones that hashing and a look at the pixels find", async () => {
  const images = await demoImages();
  expect(images).toHaveLength(DEMO_FACTS.images);
  expect(new Set(images.map(({ bytes }) => sha256(bytes))).size).toBe(DEMO_FACTS.images - DEMO_FACTS.exactCopies);
  const near = images.flatMap((one, index) =>
    images
      .slice(0, index)
      .filter((other) => hammingDistance(one.phash, other.phash) <= RADIUS)
      .map((other) => ({ first: one.bytes, second: other.bytes })),
  );
  expect(await Promise.all(near.map(compare))).toEqual(Array(DEMO_FACTS.duplicates).fill(true));
});

test("YuNet finds the demo's painted face and no other", async (context) => {
  needShared(context);
  const model = { path: shared("models/face_detection_yunet_2023mar.onnx"), fixedShape: true };
  const faces = await detect({ images: await demoImages(), model, device: "cpu", rules: DEFAULT_SETTINGS });
  expect(faces.flat()).toHaveLength(DEMO_FACTS.faces);
});

test("a port that is taken is named", async () => {
  const demo = await serveDemo(0);
  onTestFinished(demo.close);
  const { port } = new URL(demo.url);
  await expect(serveDemo(Number(port))).rejects.toThrow(`127.0.0.1:${port}: another program is using that port`);
});
