import { accessSync, constants, existsSync, statfsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { findChromium, INSTALL_HINT, launchChromium, noChromium } from "../../connectors/browser/chromium.ts";
import { cacheFolder } from "../../connectors/files.ts";
import type { ModelSource } from "../../connectors/models/store.ts";
import { obtainImageModel, obtainTextModel } from "../../embedding/models.ts";
import { obtainFaceModel } from "../../processors/detector/model.ts";
import { firstLineOf, UserError } from "../../schemas/errors.ts";
import type { Settings } from "../../schemas/settings/index.ts";
import { type CheckResult, ok, warning } from "./check.ts";

const LITTLE_BYTES = 1e9;

export async function checkFolder({ data }: Settings): Promise<CheckResult> {
  let nearest = resolve(data);
  while (!existsSync(nearest)) nearest = dirname(nearest);
  try {
    accessSync(nearest, constants.W_OK);
  } catch {
    throw new UserError(`${nearest} cannot be written to. Change its permissions, or set --data to another folder.`);
  }
  const { bavail, bsize } = statfsSync(nearest);
  const room = `${resolve(data)} has ${((bavail * bsize) / 1e9).toFixed(1)} GB free`;
  return bavail * bsize < LITTLE_BYTES
    ? warning(`${room}. Free some space, or set --data to a larger disk.`)
    : ok(room);
}

interface Model {
  /** What goes without it. */
  use: string;
  obtain(source: ModelSource, settings: Settings): Promise<unknown>;
}

export const MODELS: Record<string, Model> = {
  "face model": { use: "Images are not examined for faces", obtain: (source) => obtainFaceModel(source) },
  "text model": { use: "Posts cannot be embedded", obtain: (source) => obtainTextModel(source) },
  "image model": {
    use: "Images cannot be embedded",
    obtain: (source, { imageModel }) => obtainImageModel(imageModel, source),
  },
};

/** Verifies the files that are here. It downloads nothing, since it reads the cache as if that were `--models`. */
export async function checkModel({ use, obtain }: Model, settings: Settings): Promise<CheckResult> {
  const cache = cacheFolder(process.env);
  const folder = settings.models ?? join(cache, "models");
  try {
    await obtain({ folder, cache, env: process.env }, settings);
    return ok("is here, and its hashes match");
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return settings.models || error.message.startsWith("--image-model")
      ? warning(`${use}: ${error.message}. Put the file there, or leave out that setting to have it downloaded.`)
      : ok("is downloaded on first use; on a machine with no network, give a folder in --models");
  }
}

/** Starts the browser and closes it, without opening a page. */
export async function checkBrowser({ browser: given, render }: Settings): Promise<CheckResult> {
  if (render === "never") return ok("is not needed with --render never");
  try {
    const program = findChromium(given);
    if (!program) throw noChromium(given);
    const browser = await launchChromium(program);
    const version = browser.version();
    await browser.close();
    return ok(`${program} starts, and is version ${version}`);
  } catch (error) {
    const detail = `Pages that need JavaScript cannot be rendered: ${firstLineOf(error)}. ${INSTALL_HINT}.`;
    return { state: render === "always" ? "failed" : "warning", detail };
  }
}

/** The libraries that are compiled for one system, and so can be installed yet not load. */
export async function checkLibraries(): Promise<CheckResult> {
  for (const name of ["better-sqlite3", "sharp", "onnxruntime-node"]) {
    try {
      const library = await import(name);
      if (name === "better-sqlite3") new library.default(":memory:").close();
    } catch (error) {
      throw new UserError(
        `${name} does not load (${firstLineOf(error)}). Install gleaner again under this Node, ${process.version}.`,
      );
    }
  }
  return ok(`SQLite, sharp and ONNX Runtime load under Node ${process.version}`);
}
