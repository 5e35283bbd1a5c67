import { existsSync } from "node:fs";
import { join } from "node:path";
import { fromRoot } from "./gleaner.ts";

/** A path within a tool that scripts/set-up-tests.mjs has installed. Only for the tests that `npm test` leaves out. */
export function tool(name, path = "") {
  const folder = fromRoot(`node_modules/.cache/test-tools/${name}`);
  if (!existsSync(folder)) throw new Error(`The test needs ${name}. Install it with: npm run test:set-up`);
  return join(folder, path);
}

/** The variable with which `python3` finds one of the installed sets of packages. */
export const pythonWith = (packages) => ({ PYTHONPATH: tool(`python-${packages}`) });
