#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { reportFailure } from "./exit.ts";

// V8 optimises the same large functions again on every worker thread. Inlining less, and optimising later, makes a
// crawl a tenth faster (docs/speed.md). The flags are the whole process's, so the library leaves them alone. They must
// be set before any other code has run: V8 aborts if they change while it is optimising a function.
if (["crawl", "demo", "run", "replay", "import", "index"].includes(process.argv[2] ?? "")) {
  setFlagsFromString(
    "--max-inlined-bytecode-size=120 --max-inlined-bytecode-size-cumulative=300 --no-turbo-loop-peeling",
  );
  // Later versions have no such flag, and a cheaper tier below the optimiser.
  if (process.versions.v8.startsWith("11.")) setFlagsFromString("--interrupt-budget=135000");
}

// Left alone, Node would print a stack trace for these.
process.on("uncaughtException", (error) => process.exit(reportFailure(error)));

try {
  const { createProgram } = await import("./program.ts");
  await (await createProgram(process.argv.slice(2))).parseAsync();
} catch (error) {
  process.exitCode = reportFailure(error);
}
