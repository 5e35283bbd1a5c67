#!/usr/bin/env node
// Times the miner beside trafilatura on the labelled forum pages, in pages per CPU-second (user + system).
//
//   npm run build && node bench/miner-speed.mjs [PYTHON]
//
// Without PYTHON, trafilatura is installed into a virtual environment in gleaner's cache folder.
// Loading code and pages is not timed. Each pass is timed apart, because V8 compiles during the first.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { cacheFolder } from "../dist/connectors/cache-folder.js";
import { minePage } from "../dist/processors/miner/mine.js";
import { DEFAULT_SETTINGS } from "../dist/schemas/settings/index.js";
import { casesOf } from "./miner-sets.mjs";

const PASSES = 16;
const PEER = `
import json, sys, time, trafilatura
pages = json.load(sys.stdin)
def timed():
    start = time.process_time()
    for page in pages:
        trafilatura.extract(page["html"], url=page["url"], with_metadata=True, output_format="json")
    return time.process_time() - start
print(json.dumps({"version": trafilatura.__version__, "seconds": [timed(), timed()]}))
`;

function installedPython() {
  const folder = join(cacheFolder(process.env), "trafilatura");
  const python = join(folder, "bin", "python");
  if (!existsSync(python)) execFileSync("python3", ["-m", "venv", folder]);
  execFileSync(python, ["-m", "pip", "install", "--quiet", "trafilatura", "lxml_html_clean"], { stdio: "inherit" });
  return python;
}

const pages = ["web-forum-52", "wcxb-forum"]
  .flatMap(casesOf)
  .map(({ url, html }) => ({ url, html, fetchedAt: Date.now() }));
const peer = JSON.parse(
  execFileSync(process.argv[2] ?? installedPython(), ["-c", PEER], { input: JSON.stringify(pages) }),
);

const seconds = [];
for (let pass = 0; pass < PASSES; pass++) {
  const before = process.cpuUsage();
  for (const page of pages) await minePage(page, DEFAULT_SETTINGS);
  const { user, system } = process.cpuUsage(before);
  seconds.push((user + system) / 1e6);
}

const mean = (numbers) => numbers.reduce((a, b) => a + b) / numbers.length;
const row = (own, theirs) => ({
  gleaner: Math.round(pages.length / own),
  trafilatura: Number((pages.length / theirs).toFixed(1)),
  ratio: Number((theirs / own).toFixed(1)),
});
console.log(`${pages.length} pages, ${cpus()[0]?.model}, Node ${process.version}, trafilatura ${peer.version}`);
console.table({
  "first pass": row(seconds[0], peer.seconds[0]),
  [`all ${PASSES} passes`]: row(mean(seconds), mean(peer.seconds)),
  "last 4 passes": row(mean(seconds.slice(-4)), peer.seconds[1]),
});
