import { expect } from "vitest";
import { closedPort } from "./closed-port.ts";
import { launch, PATIENTLY } from "./gleaner.ts";
import { shared } from "./shared.ts";

/** Real forum pages on loopback, with every tie to the outside cut. */
export async function startBenchWeb({ hosts, pages }) {
  const sets = ["web-forum-52", "wcxb-forum"].map((set) => shared(`data/forums/${set}/cases.jsonl.gz`));
  const flags = Object.entries({ hosts, pages, port: await closedPort() }).map(([name, value]) => `--${name}=${value}`);
  const { output } = launch(process.execPath, [shared("tools/bench-web.mjs"), ...sets, ...flags]);
  await expect.poll(() => output.stdout, PATIENTLY).toMatch(/\n$/);
  const seeds = output.stdout.trim().split("\n");
  return { seeds, stats: async () => (await fetch(`${seeds[0]}__stats`)).json() };
}
