import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { UserError } from "../../schemas/errors.ts";

export function lastLines(output: string): string {
  const lines = stripVTControlCharacters(output).split("\n");
  return lines
    .filter((line) => line.trim() && !/^\s+(at |\.\.\. )/.test(line))
    .slice(-10)
    .map((line) => `  ${line.slice(0, 400)}`)
    .join("\n");
}

/** Runs a program and returns its output. `purpose` completes "Could not …". */
export function run(
  purpose: string,
  program: string,
  args: string[],
  options: { cwd?: string; env: NodeJS.ProcessEnv },
): Promise<string> {
  return new Promise((done, fail) => {
    execFile(program, args, { ...options, maxBuffer: 64 * 1024 * 1024 }, (error, stdout, stderr) => {
      const output = `${stdout}\n${stderr}`;
      if (error) fail(new UserError(`Could not ${purpose}. ${program} said:\n${lastLines(output) || error.message}`));
      else done(output);
    }).stdin?.end();
  });
}

/** Builds a folder under a temporary name and then renames it, so a folder that exists is complete. */
export async function buildOnce(folder: string, build: (partial: string) => Promise<unknown>): Promise<void> {
  if (existsSync(folder)) return;
  await mkdir(dirname(folder), { recursive: true });
  const partial = await mkdtemp(`${folder}.partial-`);
  try {
    await build(partial);
    await rename(partial, folder);
  } catch (error) {
    // Another project's command may have won the race.
    if (!existsSync(folder)) throw error;
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
}
