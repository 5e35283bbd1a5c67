#!/usr/bin/env node
// Measures what a record costs each processor, with one worker for each on local Kafka and S3: costs.mjs [PAGES PER HOST].
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { freePorts } from "../dist/infra/stack/ports.js";
import { REQUIRED_STAGES } from "../dist/topology/graph.js";
import { fromRoot, GLEANER, inScratch, machine, rounded } from "./support/measure.mjs";
import { withWeb } from "./support/web.mjs";

const SIZE = { hosts: 20, pages: Number(process.argv[2] ?? 100) };
const PHOTOS = fromRoot("../shared/data/photos");
const MODELS = fromRoot("../shared/models");

/** One thread, with a post for each photo. */
async function startAlbum() {
  const photos = ["cid22", "clic", "coco"].flatMap((set) =>
    readdirSync(`${PHOTOS}/${set}`).flatMap((file) => (file.endsWith(".jpg") ? `/${set}/${file}` : [])),
  );
  const post = (
    photo,
    at,
  ) => `<article class="post" id="post-${at}"><a class="username" href="/members/${at}/">member${at}</a>
    <time datetime="2024-05-01">1 May 2024</time>
    <div class="post-content"><p>This is picture ${at} from our long walk last spring.</p><img src="${photo}"></div></article>`;
  const page = `<title>Album</title><h1>Album</h1><main>${photos.map(post).join("")}</main>`;
  const server = createServer(({ url }, response) => {
    if (photos.includes(url)) response.writeHead(200, { "content-type": "image/jpeg" }).end(readFileSync(PHOTOS + url));
    else response.writeHead(url === "/" ? 200 : 404, { "content-type": "text/html" }).end(url === "/" ? page : "");
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}/`;
}

async function until(condition) {
  while (!(await condition().catch(() => false))) await sleep(1000);
}

async function measure(gleaner, data, seeds) {
  const ports = await freePorts(REQUIRED_STAGES.length);
  const workers = REQUIRED_STAGES.map(({ name }, at) => {
    const flags = [
      "--data",
      data,
      "--metrics-port",
      ports[at],
      "--models",
      MODELS,
      "--workers",
      1,
      "--log-level",
      "warn",
    ].map(String);
    const child = spawn(GLEANER[0], [GLEANER[1], "run", name, ...flags], { stdio: "inherit" });
    return { name, child, closed: once(child, "close"), get: (path) => fetch(`http://127.0.0.1:${ports[at]}${path}`) };
  });
  const read = async ({ get }) => {
    const lines = (await (await get("/metrics")).text()).split("\n");
    const sum = (name) =>
      lines.filter((line) => line.startsWith(name)).reduce((all, line) => all + Number(line.split(" ").at(-1)), 0);
    return {
      cpu: sum("process_cpu_seconds_total"),
      records: sum("gleaner_records_in_total"),
      bytes: sum("process_resident_memory_bytes"),
    };
  };
  const isOver = async () => {
    const { processors, sites } = JSON.parse(await gleaner("status", "--json"));
    await sleep(2000);
    return processors.every(({ lag }) => lag === 0) && sites.every(({ state }) => state !== "crawling");
  };
  try {
    for (const { get } of workers) await until(async () => (await get("/readyz")).ok);
    const ready = await Promise.all(workers.map(read));
    await sleep(10_000);
    const [before, startedAt] = [await Promise.all(workers.map(read)), performance.now()];
    await gleaner("seed", ...seeds, "--rate", "0");
    await until(async () => (await isOver()) && (await isOver()));
    const [after, seconds] = [await Promise.all(workers.map(read)), (performance.now() - startedAt) / 1000];
    const rows = workers.map(({ name }, at) => {
      const { cpu, records, bytes } = after[at];
      const idle = (before[at].cpu - ready[at].cpu) / 10;
      const cpuMsEach = rounded((1000 * (cpu - before[at].cpu)) / records);
      return [name, { records, cpuMsEach, idlePercent: rounded(100 * idle), megabytes: Math.round(bytes / 1e6) }];
    });
    console.log(`${machine()}; ${rounded(seconds)} s`);
    console.table(Object.fromEntries(rows));
  } finally {
    for (const { child } of workers) child.kill();
    await Promise.all(workers.map(({ closed }) => closed));
  }
}

await inScratch(async (data) => {
  const gleaner = async (...args) => {
    const env = { ...process.env, GLEANER_DATA: data };
    return (await promisify(execFile)(GLEANER[0], [GLEANER[1], ...args], { env })).stdout;
  };
  await gleaner("up");
  try {
    await withWeb(SIZE, async ({ seeds }) => measure(gleaner, data, [...seeds, await startAlbum()]));
    const folder = `${data}/stack/kafka/data/log`;
    const logs = readdirSync(folder, { recursive: true }).filter((file) => /^gleaner.*\.log$/.test(file));
    const bytes = logs.reduce((sum, file) => sum + readFileSync(`${folder}/${file}`).length, 0);
    console.log(`Kafka holds ${rounded(bytes / 1000 / (SIZE.hosts * SIZE.pages))} kB for each page`);
  } finally {
    await gleaner("down");
  }
});
