#!/usr/bin/env node
// Times download, hash, detect and store in `gleaner crawl` beside the same job in Python, in images per CPU-second.
//
//   npm run build && node bench/images.mjs [ROUNDS]
//
// Each figure is for a whole process, start-up included.
// The larger set adds each photo turned three ways, which are distinct pictures to a perceptual hash.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import sharp from "sharp";
import { peerPython } from "./support/install.mjs";

const [rounds = 3] = process.argv.slice(2);
const python = peerPython("images");
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const shared = (path) => here(`../../shared/${path}`);
const run = (...command) => promisify(execFile)(command[0], command.slice(1), { maxBuffer: 2 ** 30 });
const parseLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const PER_PAGE = 50;

const photos = parseLines(readFileSync(shared("data/photos/reference.jsonl"), "utf8"));
const files = photos.map(({ file }) => readFileSync(shared(`data/photos/${file}`)));
for (let turn = 1; turn < 4; turn++) {
  const turned = photos.map(({ format }, at) =>
    sharp(files[at], { autoOrient: true })
      .rotate(turn * 90)
      .toFormat(format, { jpeg: { quality: 85 }, png: {} }[format] ?? { effort: 1 })
      .toBuffer(),
  );
  files.push(...(await Promise.all(turned)));
}

const range = (start, end) => Array.from({ length: end - start }, (_, at) => start + at);
const server = createServer(({ url }, response) => {
  const [, kind, start, end] = url.split("/");
  if (kind === "image") return response.end(files[start]);
  if (kind !== "album") return response.writeHead(404).end();
  const images = range(+start, +end).map((at) => `<p><img src="/image/${at}"></p>`);
  const text = "<p>These are the photographs of one album, in the order in which they were taken.</p>".repeat(5);
  response.writeHead(200, { "content-type": "text/html" });
  response.end(`<title>Album ${start}</title><article><h1>Album ${start}</h1>${text}${images.join("")}</article>`);
});
await once(server.listen(0, "127.0.0.1"), "listening");
const origin = `http://127.0.0.1:${server.address().port}`;

/** User and system time of a command and all its threads. */
async function cpuSeconds(...command) {
  const { stdout } = await run("bash", "-c", '"$@" > /dev/null && LC_ALL=C times', "bash", ...command);
  return [...stdout.split("\n")[1].matchAll(/(\d+)m([\d.]+)s/g)].reduce((sum, [, m, s]) => sum + 60 * m + +s, 0);
}

async function gleaner(count, folder, model) {
  const starts = range(0, Math.ceil(count / PER_PAGE)).map((page) => page * PER_PAGE);
  const seeds = starts.map((start) => `${origin}/album/${start}/${Math.min(count, start + PER_PAGE)}`);
  const [main, data] = [
    [process.execPath, here("../dist/cli/main.js")],
    ["--data", join(folder, "data")],
  ];
  mkdirSync(join(folder, "models"));
  copyFileSync(shared(`models/${model}`), join(folder, "models", model));
  const flags = ["--rate", "0", "--host-concurrency", "8", "--device", "cpu", "--models", join(folder, "models")];
  const seconds = await cpuSeconds(...main, "crawl", ...seeds, ...data, ...flags);
  return { seconds, rows: parseLines((await run(...main, "export", "images", ...data)).stdout) };
}

async function peer(count, folder) {
  const [urls, out] = [join(folder, "urls"), join(folder, "out")];
  writeFileSync(
    urls,
    range(0, count)
      .map((at) => `${origin}/image/${at}\n`)
      .join(""),
  );
  const seconds = await cpuSeconds(python, here("images.py"), urls, shared(`models/${FIXED}`), out);
  return { seconds, rows: parseLines(readFileSync(join(out, "images.jsonl"), "utf8")) };
}

const FIXED = "face_detection_yunet_2023mar.onnx";
const JOBS = {
  Python: peer,
  "gleaner, dynamic file": (count, folder) => gleaner(count, folder, "yunet_s_dynamic.onnx"),
  "gleaner, OpenCV's file": (count, folder) => gleaner(count, folder, FIXED),
};

console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.version}; the median of ${rounds}`);
for (const count of [photos.length, files.length]) {
  const results = Object.fromEntries(Object.keys(JOBS).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, job] of Object.entries(JOBS)) {
      const folder = mkdtempSync(join(tmpdir(), "gleaner-bench-"));
      results[name].push(await job(count, folder).finally(() => rmSync(folder, { recursive: true })));
    }
  }
  const median = (name) => results[name].sort((a, b) => a.seconds - b.seconds)[rounds >> 1];
  const line = (name, { seconds, rows } = median(name)) => ({
    images: rows.length,
    examined: rows.filter(({ faces }) => faces).length,
    "CPU s": +seconds.toFixed(2),
    "per CPU s": +(rows.length / seconds).toFixed(1),
    ratio: +((rows.length / seconds / count) * median("Python").seconds).toFixed(2),
  });
  console.table(Object.fromEntries(Object.keys(JOBS).map((name) => [name, line(name)])));
}
server.close();
