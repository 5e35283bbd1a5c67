import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { parentPort, workerData } from "node:worker_threads";
import { ZipFile } from "yazl";
import { SILENT } from "../connectors/logger.ts";
import { exportFile, exportFolder } from "../dataset/export/export.ts";
import { FORMATS } from "../dataset/export/format-list.ts";
import { type FileChunk, writeFiles } from "../dataset/export/formats/output.ts";
import { withProject } from "../project/open.ts";
import type { DownloadJob } from "./download.ts";

const { overrides, plan, scratch }: DownloadJob = workerData;

/** A folder's files are written interleaved, which a ZIP does not allow, so they go to disk first. */
async function zipped(pieces: AsyncIterable<FileChunk>): Promise<NodeJS.ReadableStream> {
  const paths = await writeFiles(scratch, pieces);
  const zip = new ZipFile();
  for (const path of paths) zip.addFile(join(scratch, path), path, { compress: false });
  zip.end();
  return zip.outputStream;
}

await withProject(overrides, "read", SILENT, async (project) => {
  if (FORMATS[plan.format].file) await pipeline(exportFile(project, plan), process.stdout, { end: false });
  else await pipeline(await zipped(exportFolder(project, plan)), process.stdout, { end: false });
});
parentPort?.postMessage(null);
process.stdout.end();
