#!/usr/bin/env node
// Times dedup's lookup, and measures its memory, in a hash index on disk.
//
//   npm run build && node bench/hash-lookup.mjs [HASHES]
//
// Each hash has 32 bits set, as a real one has, and each bit is as often set as in the shared photos' hashes, so the
// buckets are as uneven. Half of the queries are a stored hash with 6 bits flipped, and each must find it.
// The sketches, which stay on disk, are stubs of one byte.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { openDatabase } from "../dist/connectors/sqlite.js";
import { HASH_INDEX } from "../dist/processors/dedup/hash-index.js";

const [HASHES, QUERIES] = [Number(process.argv[2] ?? 10_000_000), 20_000];
const reference = readFileSync(new URL("../../shared/data/photos/reference.jsonl", import.meta.url), "utf8");
const real = [...reference.matchAll(/"phash":"(\w+)"/g)].map(([, hash]) => BigInt(`0x${hash}`));
const chances = Array.from(
  { length: 64 },
  (_, bit) => real.filter((hash) => (hash >> BigInt(bit)) & 1n).length / real.length,
);

function drawHash() {
  const halves = [0, 0];
  for (let set = 0; set < 32; ) {
    const bit = set === 0 ? 63 : Math.floor(Math.random() * 63);
    if (halves[bit >> 5] & (1 << bit) || Math.random() > chances[bit]) continue;
    halves[bit >> 5] |= 1 << bit;
    set++;
  }
  return halves.reduce((hex, half) => (half >>> 0).toString(16).padStart(8, "0") + hex, "");
}

function flipSix(hash) {
  const bits = new Set();
  while (bits.size < 6) bits.add(BigInt(Math.floor(Math.random() * 64)));
  return [...bits]
    .reduce((value, bit) => value ^ (1n << bit), BigInt(`0x${hash}`))
    .toString(16)
    .padStart(16, "0");
}

async function cpuMs(work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

const folder = mkdtempSync(join(tmpdir(), "gleaner-bench-"));
try {
  const database = openDatabase(join(folder, "index.db")).exec(HASH_INDEX.tables);
  const index = HASH_INDEX.open(database);
  const [stored, sketch] = [[], Buffer.alloc(1)];
  const fill = database.transaction((start) => {
    for (let id = start; id < Math.min(HASHES, start + 10_000); id++) {
      const [sha256, phash] = [String(id).padStart(64, "0"), drawHash()];
      index.fold({ value: { sha256, phash, sketch, url: "", duplicateOf: null, generation: 0 } });
      if (id % Math.ceil((2 * HASHES) / QUERIES) === 0) stored.push({ sha256, near: flipSix(phash), far: drawHash() });
    }
  });
  for (let start = 0; start < HASHES; start += 10_000) fill(start);

  const loadMs = await cpuMs(index.load);
  let found = 0;
  const searchMs = await cpuMs(() => {
    for (const { sha256, near, far } of stored) {
      found += index.lookalikes(near, 0).some((verdict) => verdict.sha256 === sha256);
      index.lookalikes(far, 0);
    }
  });
  console.log(`${cpus()[0].model}, Node ${process.version}`);
  console.table({
    hashes: HASHES,
    "CPU ms a lookup": +(searchMs / stored.length / 2).toFixed(3),
    "share found": found / stored.length,
    "peak resident MB": Math.round(process.resourceUsage().maxRSS / 1024),
    "CPU s to load at start": +(loadMs / 1000).toFixed(1),
  });
} finally {
  rmSync(folder, { recursive: true });
}
