// Runs an export: a selection of rows, written by one format as a stream of bytes or as the files of a folder.
import { openDatabase } from "../../connectors/sqlite.ts";
import type { Project } from "../../project/open.ts";
import { UserError } from "../../schemas/errors.ts";
import { Catalog, openCatalog } from "../catalog/catalog.ts";
import { FIELDS, type Fields } from "../rows/fields.ts";
import { datasetCard } from "./card.ts";
import type { FormatName } from "./format-list.ts";
import { csvLines } from "./formats/csv.ts";
import { markdownThreads } from "./formats/markdown.ts";
import { type Bytes, type FileChunk, inChunks, type Rows } from "./formats/output.ts";
import { type ExportPlan, fileName } from "./plan.ts";
import type { ExportStats } from "./selection.ts";
import { Selection } from "./selection.ts";
import { openSharing } from "./share/rows.ts";

const rowsOf = (selection: Selection): Rows => selection[selection.plan.what]();
const fieldsOf = ({ plan }: Selection): Fields => FIELDS[plan.what] as Fields;

type Writer<T> = (selection: Selection) => Promise<AsyncIterable<T>>;

/** Those that need a large library load it when they are asked for. */
const FILE_WRITERS: Partial<Record<FormatName, Writer<Bytes>>> = {
  jsonl: async (selection) => inChunks(rowsOf(selection), (row) => `${JSON.stringify(row)}\n`),
  csv: async (selection) => csvLines(rowsOf(selection), fieldsOf(selection)),
  parquet: async (selection) => (await import("./formats/parquet.ts")).parquet(rowsOf(selection), fieldsOf(selection)),
  markdown: async (selection) => markdownThreads(selection.threads()),
  warc: async (selection) => (await import("./formats/warc.ts")).warcRecords(selection.openedPages()),
  kohya: async (selection) => (await import("./formats/kohya.ts")).kohyaZip(selection),
};

const FOLDER_WRITERS: Partial<Record<FormatName, Writer<FileChunk>>> = {
  webdataset: async (selection) => (await import("./formats/webdataset.ts")).shards(selection),
  imagefolder: async (selection) => (await import("./formats/image-folder.ts")).imageFolder(selection),
};

/** Told what the export held, once it is complete. */
export type Finished = (stats: ExportStats) => void;

/** The bytes of an export that is one file. */
export function exportFile(project: Project, plan: ExportPlan, finished?: Finished): AsyncGenerator<Bytes> {
  const write = FILE_WRITERS[plan.format];
  if (!write) throw new UserError(`--format ${plan.format} is a folder of files. Give --out a folder to make.`);
  return selecting(project, plan, write, finished);
}

/** An export in any format as the files of a folder, the last of which is its dataset card. */
export function exportFolder(project: Project, plan: ExportPlan, finished?: Finished): AsyncGenerator<FileChunk> {
  async function* pieces(selection: Selection): AsyncGenerator<FileChunk> {
    const [writeFile, writeFolder] = [FILE_WRITERS[plan.format], FOLDER_WRITERS[plan.format]];
    if (writeFolder) yield* await writeFolder(selection);
    if (writeFile) {
      const path = fileName(plan);
      yield { path, bytes: "" };
      for await (const bytes of await writeFile(selection)) yield { path, bytes };
    }
    yield { path: "README.md", bytes: datasetCard(selection) };
  }
  return selecting(project, plan, async (selection) => pieces(selection), finished);
}

/** An export reads one state of the catalog through a connection of its own, so a crawl may go on beside it. */
async function* selecting<T>(
  project: Project,
  plan: ExportPlan,
  write: Writer<T>,
  finished?: Finished,
): AsyncGenerator<T> {
  const live = await openCatalog(project);
  const database = openDatabase(live.file);
  try {
    database.exec("BEGIN");
    const catalog = new Catalog(database).readWith(project.settings.state, plan.faces);
    const selection = new Selection(project, catalog, plan, plan.share ? await openSharing(project, catalog) : null);
    yield* await write(selection);
    finished?.(selection.stats);
  } finally {
    database.close();
  }
}
