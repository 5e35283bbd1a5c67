import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { FORMAT_LIST, FORMATS, type Format } from "../dataset/export/format-list.ts";
import { type ExportPlan, fileName, planExport } from "../dataset/export/plan.ts";
import { UserError } from "../schemas/errors.ts";
import type { Settings } from "../schemas/settings/index.ts";
import type { ExportChoice } from "./api.ts";

export const EXPORT_CHOICES: ExportChoice[] = FORMAT_LIST.map(([format, { title, of, file }]) => ({
  format,
  title: file ? title : `${title}, in a ZIP`,
  of: [...of],
}));

export interface DownloadJob {
  overrides: Partial<Settings>;
  plan: ExportPlan;
  scratch: string;
}

/** The keys are the flags of `gleaner export`. It throws on what that command would refuse. */
export function planDownload(options: Record<string, string>): { plan: ExportPlan; name: string; type: string } {
  const plan = planExport(options);
  const { file }: Format = FORMATS[plan.format];
  const name = file ? fileName(plan) : `${plan.what}-${plan.format}.zip`;
  return { plan, name, type: file?.mediaType ?? "application/zip" };
}

/** Streams an export from a worker thread, with back-pressure. A failure throws, so no partial file looks whole. */
export async function* download(
  overrides: Partial<Settings>,
  plan: ExportPlan,
  signal: AbortSignal,
): AsyncGenerator<Buffer> {
  const scratch = await mkdtemp(join(tmpdir(), "gleaner-download-"));
  const workerData: DownloadJob = { overrides, plan, scratch };
  const worker = new Worker(new URL("./download-thread.js", import.meta.url), { workerData, stdout: true });
  const failure = new Promise<string | null>((resolve) => {
    worker.on("message", resolve).on("error", ({ message }) => resolve(message));
    worker.on("exit", () => resolve("it was stopped"));
  });
  const end = (): Promise<void> => worker.terminate().then(() => rm(scratch, { recursive: true, force: true }));
  signal.addEventListener("abort", end);
  try {
    signal.throwIfAborted();
    yield* worker.stdout;
    const cause = await failure;
    if (cause !== null) throw new UserError(`The export failed: ${cause}`);
  } finally {
    signal.removeEventListener("abort", end);
    await end();
  }
}
