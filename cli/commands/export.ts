import { statSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { gzipSync } from "node:zlib";
import { exportFile, exportFolder, type Finished } from "../../dataset/export/export.ts";
import { FORMAT_LIST, FORMATS, type Format } from "../../dataset/export/format-list.ts";
import type { Bytes } from "../../dataset/export/formats/output.ts";
import { planExport } from "../../dataset/export/plan.ts";
import { UserError } from "../../schemas/errors.ts";
import { counted, figure } from "../../schemas/wording.ts";
import { inProject } from "../context.ts";
import type { Flags } from "../input/settings.ts";
import { writeFolder, writeOutput } from "../output/files.ts";

export function exportRows(what: string, flags: Flags): Promise<void> {
  const out = typeof flags.out === "string" && flags.out !== "-" ? flags.out : null;
  const asked = planExport({ ...flags, what, format: flags.format ?? formatNamedBy(out) });
  const { file }: Format = FORMATS[asked.format];
  if (!out && !file) throw new UserError(`--format ${asked.format} is a folder of files. Give --out a folder to make.`);
  if (!out && file?.binary && process.stdout.isTTY) {
    throw new UserError(`--format ${asked.format} is not text. Give --out a file, or redirect the output.`);
  }
  return inProject(flags, { access: "read" }, async ({ project, overrides, terminal: { logger } }) => {
    const plan = { ...asked, faces: overrides.faces };
    const finished: Finished = ({ rows, sources, omitted }) => {
      for (const site of plan.filter.sites.filter((each) => !sources.has(each))) {
        logger.warn(`Nothing in the export is from ${site}. "gleaner status" lists the project's sites.`);
      }
      const causes = [...omitted].map(([cause, count]) => `${cause} ${figure(count)}`).join(", ");
      const written = `Exported ${counted(rows, plan.what.slice(0, -1))}${out ? ` to ${out}` : ""}.`;
      if (out || causes) logger.info(causes ? `${written} Left out: ${causes}.` : written);
    };
    if (!out) return pipeline(exportFile(project, plan, finished), process.stdout);
    if (!file || out.endsWith("/") || statSync(out, { throwIfNoEntry: false })?.isDirectory()) {
      return writeFolder(out, exportFolder(project, plan, finished));
    }
    const chunks = exportFile(project, plan, finished);
    await writeOutput(out, /\.gz$/i.test(out) ? gzipped(chunks) : chunks);
  });
}

function formatNamedBy(out: string | null): string | undefined {
  const extension = /\.(\w+)$/.exec(out?.toLowerCase().replace(/\.gz$/, "") ?? "")?.[1];
  return FORMAT_LIST.find(([, { file }]) => file && file.extension === extension)?.[0];
}

/** Each chunk is a gzip member of its own, which readers of WARC need in order to seek to a record. */
async function* gzipped(chunks: AsyncIterable<Bytes>): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) yield gzipSync(chunk);
}
