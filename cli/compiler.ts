import { setFlagsFromString } from "node:v8";

/**
 * V8 optimises the same large functions anew on every thread, which took a fifth of a short crawl's CPU time. Inlining
 * less, and waiting longer to see what is hot, makes that cheaper. Only the command does this, since the flags are the
 * whole process's.
 */
export function tuneCompiler(): void {
  setFlagsFromString(
    "--max-inlined-bytecode-size=120 --max-inlined-bytecode-size-cumulative=300 --no-turbo-loop-peeling",
  );
  // Later versions have no such flag, and a cheaper tier below the optimiser.
  if (process.versions.v8.startsWith("11.")) setFlagsFromString("--interrupt-budget=135000");
}
