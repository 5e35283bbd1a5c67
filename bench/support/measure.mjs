import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const GLEANER = [process.execPath, fromRoot("dist/cli/main.js")];

export const machine = () => `${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version}`;

/** Gives `work` an empty folder, and removes it afterwards. */
export async function inScratch(work) {
  const folder = mkdtempSync(join(tmpdir(), "gleaner-bench-"));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Runs a command under GNU time, from its start to its exit. CPU is user plus system, over all its threads. */
export function measure(command, options = {}) {
  return inScratch(async (folder) => {
    const file = join(folder, "time");
    const startedAt = performance.now();
    const child = spawn("/usr/bin/time", ["-f", "%U %S %M", "-o", file, ...command], {
      stdio: ["ignore", "ignore", "inherit"],
      ...options,
    });
    const [code] = await once(child, "close");
    const seconds = (performance.now() - startedAt) / 1000;
    if (code !== 0) throw new Error(`${command.join(" ")} exited with ${code}`);
    const [user, system, kilobytes] = readFileSync(file, "utf8").split(" ").map(Number);
    return { seconds, cpuSeconds: user + system, megabytes: Math.round(kilobytes / 1024) };
  });
}

/** Runs the jobs in turn, again and again, so that a machine's drift meets them all. Gives each one's median run. */
export async function inTurns(jobs, rounds, by) {
  const runs = mapValues(jobs, () => []);
  for (let round = 0; round < rounds; round++) {
    for (const [name, job] of Object.entries(jobs)) runs[name].push(await job());
  }
  return mapValues(runs, (all) => all.sort((a, b) => a[by] - b[by])[rounds >> 1]);
}

export const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
export const jsonLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
export const rounded = (number) => Number(number.toPrecision(3));
