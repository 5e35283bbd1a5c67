#!/usr/bin/env node
// Times the miner beside trafilatura on the labelled forum pages, in pages per CPU-second (user + system).
//
//   npm run build && node bench/miner-speed.mjs
//
// Loading code and pages is not timed. Each pass is timed apart, because V8 compiles during the first.
import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { minePage } from "../dist/extraction/mine.js";
import { DEFAULT_SETTINGS } from "../dist/schemas/settings/index.js";
import { casesOf } from "./miner-sets.mjs";
import { peerPython } from "./support/install.mjs";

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

const pages = ["web-forum-52", "wcxb-forum"]
  .flatMap(casesOf)
  .map(({ url, html }) => ({ url, html, fetchedAt: Date.now() }));
const peer = JSON.parse(execFileSync(peerPython("trafilatura"), ["-c", PEER], { input: JSON.stringify(pages) }));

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
