// Finds model files and verifies them against pinned hashes. A file comes from `--models` if that is set, or else from
// the cache, into which it is downloaded from Hugging Face on first use.
import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { isDiskFull, messageOf, UserError } from "../../schemas/errors.ts";
import { writeAtomically } from "../files.ts";

const IDLE_TIMEOUT_MS = 30_000;

/** A file in a Hugging Face repository. */
export interface ModelFile {
  repository: string;
  path: string;
  sha256: string;
}

export interface ModelSource {
  /** `--models`: when set, nothing is downloaded. */
  folder: string | null;
  cache: string;
  /** For `HF_ENDPOINT`. */
  env: NodeJS.ProcessEnv;
}

/** Looks under the repository's name and, for an ONNX file, also directly in the folder. */
export function findInFolder({ repository, path }: ModelFile, folder: string): string | undefined {
  const bare = path.endsWith(".onnx") ? [basename(path)] : [];
  return [join(repository, path), ...bare].map((name) => join(folder, name)).find(existsSync);
}

/** The path of a verified copy. Throws a `UserError` if there is none. */
export async function obtain(file: ModelFile, source: ModelSource, stopping?: AbortSignal): Promise<string> {
  const name = `${file.repository}/${file.path}`;
  requireRuntime();
  if (source.folder) {
    const path = findInFolder(file, source.folder);
    if (!path) throw new UserError(`--models ${source.folder} holds no ${name}`);
    if (await isIntact(path, file)) return path;
    throw new UserError(`${path} is not ${name}: its sha256 should be ${file.sha256}`);
  }
  const path = join(source.cache, "models", name);
  if (existsSync(path) && (await isIntact(path, file))) return path;
  const endpoint = (source.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  try {
    await writeAtomically(path, async (partial) => {
      await download(`${endpoint}/${file.repository}/resolve/main/${file.path}`, partial, stopping);
      if (!(await isIntact(partial, file))) throw new Error(`its sha256 is not the pinned ${file.sha256}`);
    });
    return path;
  } catch (error) {
    if (stopping?.aborted || isDiskFull(error)) throw error;
    const cause = messageOf(error instanceof TypeError && error.cause ? error.cause : error);
    throw new UserError(`${name} could not be downloaded (${cause}); --models DIR takes it from a folder instead`);
  }
}

/** onnxruntime is optional, so that gleaner installs even where its script cannot download the CUDA libraries. */
function requireRuntime(): void {
  try {
    createRequire(import.meta.url).resolve("onnxruntime-node");
  } catch {
    throw new UserError(
      "onnxruntime-node is not installed, as happens when its install script cannot download. " +
        "Install gleaner again with ONNXRUNTIME_NODE_INSTALL=skip set",
    );
  }
}

async function download(url: string, path: string, signal?: AbortSignal): Promise<void> {
  const { EnvHttpProxyAgent, fetch } = await import("undici");
  const dispatcher = new EnvHttpProxyAgent({ headersTimeout: IDLE_TIMEOUT_MS, bodyTimeout: IDLE_TIMEOUT_MS });
  try {
    const response = await fetch(url, { dispatcher, signal });
    if (!response.ok || !response.body) throw new Error(`${new URL(url).host} answered ${response.status}`);
    await pipeline(response.body, createWriteStream(path));
  } finally {
    await dispatcher.destroy();
  }
}

export async function sha256OfFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(chunk);
  return hash.digest("hex");
}

async function isIntact(path: string, { sha256 }: ModelFile): Promise<boolean> {
  return (await sha256OfFile(path)) === sha256;
}

/**
 * Loads a model on first use, once per process. If the model is unavailable, the `UserError` is passed to `warn` once
 * and becomes the result. Any other failure is thrown, and the next call tries again.
 */
export function loadOnce<T>(
  get: (stopping?: AbortSignal) => Promise<T>,
  warn?: (message: string) => void,
): (stopping?: AbortSignal) => Promise<T | UserError> {
  let attempt: Promise<T | UserError> | undefined;
  return (stopping) => {
    attempt ??= get(stopping).catch((error: unknown) => {
      if (error instanceof UserError) {
        warn?.(error.message);
        return error;
      }
      attempt = undefined;
      throw error;
    });
    return attempt;
  };
}
