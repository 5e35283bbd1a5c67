/** The row kinds and formats of an export. This file imports nothing, so that `--help` stays fast. */

export const ROW_KINDS = ["posts", "threads", "chunks", "images", "pages", "rejections"] as const;
export type RowKind = (typeof ROW_KINDS)[number];

export interface Format {
  title: string;
  of: readonly RowKind[];
  /** Null for a format that is a folder of files. */
  file: { extension: string; mediaType: string; binary?: true } | null;
}

export const FORMATS = {
  jsonl: { title: "JSON Lines", of: ROW_KINDS, file: { extension: "jsonl", mediaType: "application/jsonl" } },
  csv: {
    title: "CSV for spreadsheets",
    of: ["posts", "chunks", "images", "pages", "rejections"],
    file: { extension: "csv", mediaType: "text/csv; charset=utf-8" },
  },
  parquet: {
    title: "Parquet",
    of: ROW_KINDS,
    file: { extension: "parquet", mediaType: "application/vnd.apache.parquet", binary: true },
  },
  markdown: {
    title: "Markdown",
    of: ["threads"],
    file: { extension: "md", mediaType: "text/markdown; charset=utf-8" },
  },
  warc: { title: "WARC 1.1", of: ["pages"], file: { extension: "warc", mediaType: "application/warc" } },
  kohya: {
    title: "ZIP of images with captions, for Kohya",
    of: ["images"],
    file: { extension: "zip", mediaType: "application/zip", binary: true },
  },
  webdataset: { title: "WebDataset shards", of: ["images"], file: null },
  imagefolder: { title: "Hugging Face image folder", of: ["images"], file: null },
} satisfies Record<string, Format>;

export type FormatName = keyof typeof FORMATS;
export const FORMAT_LIST = Object.entries(FORMATS) as [FormatName, Format][];

export const EXPORT_DEFAULTS = { chunkSize: 1200, chunkOverlap: 150, shardMegabytes: 500 };
