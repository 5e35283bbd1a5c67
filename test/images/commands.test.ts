import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startThreads } from "../search/threads.ts";
import { picture } from "../support/forum.ts";
import { embeddedProject } from "../support/gleaner.ts";
import { needShared } from "../support/shared.ts";
import { reply } from "../support/site.ts";
import { photoBytes } from "./photos.ts";

const pathOf = ({ url }) => new URL(url).pathname;

/** Crawls a post that shows these paths. `standing` gives the paths that are kept, and the reasons of the others. */
async function crawlImages(paths, routes, ...flags) {
  const site = await startThreads({ 10: paths }, routes);
  const project = embeddedProject();
  await project.ok("crawl", site.url("/t/1"), "--rate", "0", ...flags);
  const standing = async (...args) => {
    const [images, rejections] = [await project.rows("images", ...args), await project.rows("rejections", ...args)];
    const left = rejections.filter(({ kind }) => kind === "image").map((row) => `${pathOf(row)} ${row.reason}`);
    return [...images.map(pathOf), ...left];
  };
  return { project, standing };
}

test("deleted photos that redirect to one picture are rejected, whatever its name, and moved ones are kept", async () => {
  const [named, unnamed] = [
    ["/1.jpg", "/2.jpg", "/3.jpg"],
    ["/p/14.jpg", "/p/15.jpg", "/p/16.jpg"],
  ];
  const moved = ["/old/cat.jpg", "/older/cat.jpg", "/get/cat"];
  const redirects = (paths, location) => paths.map((path) => [path, reply(302, { location })]);
  const routes = Object.fromEntries([
    ...redirects(named, "/unavailable.png"),
    ...redirects(unnamed, "/static/x7f.png"),
    ...redirects(moved, "/new/cat.jpg"),
    ...redirects(["/attachment/9"], "/files/ab12.jpg"),
    ["*", async (request, response) => response.end(await picture(request.url.length))],
    ["/robots.txt", ""],
  ]);
  const { standing } = await crawlImages([...named, ...unnamed, ...moved, "/attachment/9"], routes);
  const rejected = [...named, ...unnamed].map((path) => `${path} image-placeholder`);
  expect(await standing()).toEqual([...moved, "/attachment/9", ...rejected]);
});

test("--faces keeps a duplicate with its original, and changes without a replay", async (context) => {
  needShared(context);
  const routes = {
    "/face": reply(200, {}, photoBytes("skimage/astronaut.png")),
    "/copy": reply(200, {}, photoBytes("variants/lossy.webp")),
    "/none": reply(200, {}, await picture(1)),
  };
  const { project, standing } = await crawlImages(Object.keys(routes), routes, "--faces", "require", "--face-crops");
  expect(await standing()).toEqual(["/face", "/copy", "/none no-face"]);
  expect(await standing("--faces", "exclude")).toEqual(["/none", "/copy has-face", "/face has-face"]);
  const { blobKey, thumbnailKey, faces } = (await project.rows("images")).find((row) => !row.duplicateOf);
  const cropKey = `cas/${faces[0].crop.slice(0, 2)}/${faces[0].crop.slice(2, 4)}/${faces[0].crop}`;
  for (const key of [blobKey, thumbnailKey, cropKey]) expect(existsSync(join(project.data, "blobs", key))).toBe(true);
});

test("--faces exclude lets no unexamined image through", async () => {
  const flags = ["--faces", "exclude", "--models", "nowhere"];
  const { standing } = await crawlImages(["/a"], { "/a": reply(200, {}, await picture(1)) }, ...flags);
  expect(await standing()).toEqual(["/a not-examined"]);
});
