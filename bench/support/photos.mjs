import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import sharp from "sharp";
import { fromRoot, jsonLines } from "./measure.mjs";

const PER_ALBUM = 50;
const inPhotos = (path) => readFileSync(fromRoot(`../shared/data/photos/${path}`));
const range = (start, end) => Array.from({ length: end - start }, (_, at) => start + at);

/** The test photos, and then each turned three ways, which are distinct pictures to a perceptual hash. */
async function photoFiles() {
  const photos = jsonLines(inPhotos("reference.jsonl").toString());
  const files = photos.map(({ file }) => inPhotos(file));
  for (let turn = 1; turn < 4; turn++) {
    const turned = photos.map(({ format }, at) =>
      sharp(files[at], { autoOrient: true })
        .rotate(turn * 90)
        .toFormat(format, { jpeg: { quality: 85 }, png: {} }[format] ?? { effort: 1 })
        .toBuffer(),
    );
    files.push(...(await Promise.all(turned)));
  }
  return files;
}

/** Serves photos on loopback, and runs `work` on a small and a large set: their URLs, and pages that show them. */
export async function withPhotos(work) {
  const files = await photoFiles();
  const server = createServer(({ url }, response) => {
    const [, kind, start, end] = url.split("/");
    if (kind === "image") return response.end(files[Number.parseInt(start, 10)]);
    if (kind !== "album") return response.writeHead(404).end();
    const images = range(+start, +end).map((at) => `<p><img src="/image/${at}"></p>`);
    const text = "<p>These are the photographs of one album, in the order in which they were taken.</p>".repeat(5);
    response.writeHead(200, { "content-type": "text/html" });
    response.end(`<title>Album ${start}</title><article><h1>Album ${start}</h1>${text}${images.join("")}</article>`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  try {
    for (const count of [files.length / 4, files.length]) {
      const starts = range(0, Math.ceil(count / PER_ALBUM)).map((album) => album * PER_ALBUM);
      await work({
        urls: range(0, count).map((at) => `${origin}/image/${at}.jpg`),
        albums: starts.map((start) => `${origin}/album/${start}/${Math.min(count, start + PER_ALBUM)}`),
      });
    }
  } finally {
    server.close();
  }
}
