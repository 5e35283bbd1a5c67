import { spawn } from "node:child_process";
import { once } from "node:events";
import { freePorts } from "../../dist/infra/stack/ports.js";
import { fromRoot } from "./measure.mjs";

/** Serves real forum pages on loopback for as long as `work` runs. `stats` says what was asked since it last did. */
export async function withWeb({ hosts, pages, latencyMs = 0 }, work) {
  const sets = ["web-forum-52", "wcxb-forum"].map((set) => fromRoot(`../shared/data/forums/${set}/cases.jsonl.gz`));
  const [port] = await freePorts(1);
  const flags = Object.entries({ hosts, pages, port, "latency-ms": latencyMs }).map(
    ([name, value]) => `--${name}=${value}`,
  );
  const server = spawn(process.execPath, [fromRoot("../shared/tools/bench-web.mjs"), ...sets, ...flags], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  try {
    const failed = once(server, "exit").then(() =>
      Promise.reject(new Error("The benchmark needs the pages in ../shared")),
    );
    const [printed] = await Promise.race([once(server.stdout, "data"), failed]);
    const seeds = printed.toString().trim().split("\n");
    return await work({ seeds, stats: async () => (await fetch(`${seeds[0]}__stats`)).json() });
  } finally {
    server.kill();
  }
}
