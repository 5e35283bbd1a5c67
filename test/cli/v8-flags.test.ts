import { expect, test } from "vitest";
import { launch, MAIN } from "../support/gleaner.ts";
import { scratch } from "../support/scratch.ts";

/** V8 prints its traces through C's buffered output, so the mark is a trace too: that of a full garbage collection. */
const MARK_FLAG_CHANGES = `
  import v8 from "node:v8";
  import { syncBuiltinESMExports } from "node:module";
  const set = v8.setFlagsFromString;
  v8.setFlagsFromString = (flags) => (gc(), set(flags));
  syncBuiltinESMExports();`;

test("V8's flags are set before it has begun to optimise anything, since a later change can abort the process", async () => {
  const node = ["--trace-opt", "--trace-gc", "--expose-gc", "--import", `data:text/javascript,${MARK_FLAG_CHANGES}`];
  const { stdout } = await launch(process.execPath, [...node, MAIN, "demo", "--no-images"], { cwd: scratch() }).ended;
  const events = stdout
    .match(/\[marking .* for optimization|Mark-\w+ .* testing/g)
    .map((line) => (line.startsWith("[") ? "optimise" : "flags"));
  expect(events.join(" ")).toMatch(/^(flags )+optimise( optimise)*$/);
});
