import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { cacheFolder } from "../../connectors/cache-folder.ts";
import { idOf } from "../../schemas/ids.ts";

/** Builds a folder in the cache once. Test files run side by side, so it appears whole or not at all. */
export async function cached(name, build) {
  const folder = join(cacheFolder(process.env), "test", name);
  if (existsSync(folder)) return folder;
  const partial = `${folder}.${process.pid}`;
  mkdirSync(dirname(folder), { recursive: true });
  try {
    await build(partial);
    if (!existsSync(folder)) renameSync(partial, folder);
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
  return folder;
}

/** An environment in which `python3` finds these packages, which are installed on first use. */
export async function pythonWith(...packages) {
  const version = execFileSync("python3", ["--version"], { encoding: "utf8" });
  const folder = await cached(`python-${idOf(version, ...packages).slice(0, 12)}`, (target) =>
    execFileSync("python3", ["-m", "pip", "install", "--quiet", "--target", target, ...packages], { stdio: "pipe" }),
  );
  return { ...process.env, PYTHONPATH: folder };
}
