#!/usr/bin/env node
import { reportFailure } from "./exit.ts";
import { createProgram } from "./program.ts";

// Left alone, Node would print a stack trace for these.
process.on("uncaughtException", (error) => process.exit(reportFailure(error)));

try {
  await (await createProgram(process.argv.slice(2))).parseAsync();
} catch (error) {
  process.exitCode = reportFailure(error);
}
