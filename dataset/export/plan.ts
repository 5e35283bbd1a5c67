import type { z } from "zod";
import { UserError } from "../../schemas/errors.ts";
import { choice, decimal, listOf, text, toggle, wholeNumber } from "../../schemas/settings/define.ts";
import { SETTINGS, type Settings } from "../../schemas/settings/index.ts";
import { type DateRange, isBounded, readDateRange, readFlag, readSite } from "../filters.ts";
import { EXPORT_DEFAULTS, FORMAT_LIST, FORMATS, type FormatName, ROW_KINDS, type RowKind } from "./format-list.ts";

/** An empty list or an absent time filters nothing. */
export interface ExportFilter extends DateRange {
  sites: string[];
  keywords: string[];
}

export interface ExportPlan {
  what: RowKind;
  format: FormatName;
  filter: ExportFilter;
  /** Overrides the project's `--faces`. */
  faces: Settings["faces"] | undefined;
  share: boolean;
  keepDuplicates: boolean;
  chunkSize: number;
  chunkOverlap: number;
  shardMegabytes: number;
}

/** Validates an export's options. The keys are the command's flags in camel case, and values may be text. */
export function planExport(options: Record<string, unknown>): ExportPlan {
  function read<T, Fallback>(name: string, parser: z.ZodType<T>, fallback: Fallback): T | Fallback {
    return options[name] === undefined ? fallback : readFlag(name, parser, options[name]);
  }
  const format = read("format", choice(Object.keys(FORMATS) as [FormatName]), "jsonl" as const);
  const rows = read("what", choice(ROW_KINDS), "posts" as const);
  const chunkSize = read("chunkSize", wholeNumber(20), EXPORT_DEFAULTS.chunkSize);
  const overlap = Math.min(EXPORT_DEFAULTS.chunkOverlap, Math.floor(chunkSize / 8));
  const plan: ExportPlan = {
    // Markdown has no other way to show posts than in their threads.
    what: format === "markdown" && rows === "posts" ? "threads" : rows,
    format,
    filter: {
      sites: read("site", listOf(text), []).map(readSite),
      ...readDateRange(options),
      keywords: read("keywords", SETTINGS.keywords.parser, []),
    },
    faces: read("faces", SETTINGS.faces.parser, undefined),
    share: read("share", toggle, false),
    keepDuplicates: read("keepDuplicates", toggle, false),
    chunkSize,
    chunkOverlap: read("chunkOverlap", wholeNumber(0, Math.floor(chunkSize / 2)), overlap),
    shardMegabytes: read("shardMegabytes", decimal(0.001, 100_000), EXPORT_DEFAULTS.shardMegabytes),
  };
  refuseMismatch(plan);
  return plan;
}

/** Only for single-file formats. */
export function fileName({ what, format }: ExportPlan): string {
  return `${what}.${FORMATS[format].file?.extension}`;
}

function refuseMismatch({ what, format, share, filter }: ExportPlan): void {
  const fitting = FORMAT_LIST.filter(([, { of }]) => of.includes(what)).map(([name]) => name);
  if (share && (what === "pages" || format === "warc")) {
    throw new UserError(
      "--share refuses pages and WARC: a page's HTML holds every name as it was. Share posts instead.",
    );
  }
  if (!fitting.includes(format)) {
    const holds = FORMATS[format].of.join(", ");
    throw new UserError(`--format ${format} holds ${holds}. For ${what}, use one of: ${fitting.join(", ")}`);
  }
  if (what === "rejections" && (filter.keywords.length > 0 || isBounded(filter))) {
    throw new UserError("Rejections have no date and no text, so only --site filters them.");
  }
}
