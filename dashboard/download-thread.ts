import { appendFile, mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { parentPort, workerData } from "node:worker_threads";
import { ZipFile } from "yazl";
import { createLogger } from "../connectors/logger.ts";
import { exportFile, exportFolder, FORMATS } from "../dataset/export.ts";
import type { Piece } from "../dataset/formats/output.ts";
import { withProject } from "../topology/project.ts";
import type { DownloadJob } from "./download.ts";

const { given, plan, scratch }: DownloadJob = workerData;

/** The files of a folder grow side by side and those of a ZIP cannot, so they go through the disk. */
async function zipped(pieces: AsyncIterable<Piece>): Promise<NodeJS.ReadableStream> {
  const paths = new Set<string>();
  for await (const { path, bytes } of pieces) {
    if (!paths.has(path)) await mkdir(dirname(join(scratch, path)), { recursive: true });
    paths.add(path);
    await appendFile(join(scratch, path), bytes);
  }
  const zip = new ZipFile();
  for (const path of paths) zip.addFile(join(scratch, path), path, { compress: false });
  zip.end();
  return zip.outputStream;
}

await withProject(
  given,
  "read",
  createLogger("error", () => {}),
  async (project) => {
    if (FORMATS[plan.format].file) await pipeline(exportFile(project, plan), process.stdout, { end: false });
    else await pipeline(await zipped(exportFolder(project, plan)), process.stdout, { end: false });
  },
);
parentPort?.postMessage(null);
process.stdout.end();
