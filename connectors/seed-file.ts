import { parse } from "csv-parse/sync";
import type { Seed } from "../schemas/records/crawl.ts";
import { checkSeed, plainSeed } from "../schemas/seed.ts";
import { siteNamed } from "../schemas/url.ts";
import { linesOf, UNREADABLE } from "./files.ts";

export interface SeedFile {
  seeds: Seed[];
  bad: { line: number; text: string; problem: string }[];
  /** Invalid annotations. Their seeds are used without them. */
  ignored: { line: number; problem: string }[];
  /** Hosts that `# [CDN]` names as the sites' own. */
  cdns: string[];
}

const URL_HEADING =
  /^((seed|start|site|forum|page|image|img|source|web)[ _-]?)?(url|uri|link|address|website|domain)s?$/i;
const VAGUE_HEADING = /^(site|seed|forum|host)s?$|\b(url|link)s?\b|_url$/i;
const DELIMITERS = ["\t", ";", ",", "|"];
/** A title and a few blank rows may come before a table's headings. */
const ROWS_SEARCHED = 20;

const looksLikeUrl = (cell: string): boolean => /^(https?:\/\/\S|www\.\S)/i.test(cell);
const isSeed = (cell: string): boolean => /\p{L}|:/u.test(cell) && !("problem" in checkSeed(plainSeed(cell)));

/** Reads a list of URLs, one a line, or a table with a column of them. A `.csv` or `.tsv` file needs no headings. */
export function parseSeedFile(content: string, name = ""): SeedFile {
  // Remove zero-width spaces, which come with pasted text, and the byte order marks of concatenated files.
  const text = content.replace(/[\u200b\ufeff]/g, "").replace(/\r\n?/g, "\n");
  const file: SeedFile = { seeds: [], bad: [], ignored: [], cdns: [] };
  const table = tableIn(text, /\.[ct]sv$/i.test(name));
  if (table) readTable(file, text, table);
  else readList(file, text);
  return file;
}

function add(file: SeedFile, line: number, text: string, limits: Partial<Seed>): void {
  const seed = checkSeed({ ...plainSeed(text), ...limits });
  if (text.includes(UNREADABLE)) file.bad.push({ line, text, problem: "it is not UTF-8; save the file as UTF-8" });
  else if ("problem" in seed) file.bad.push({ line, text, ...seed });
  else if (/\s/.test(text))
    file.bad.push({ line, text, problem: "it has a space; write one URL a line, and %20 within it" });
  else file.seeds.push(seed);
}

function annotate(file: SeedFile, line: number, name: string, value: string): Partial<Seed> {
  const read = readAnnotation(name, value);
  if (!("problem" in read)) return read;
  file.ignored.push({ line, ...read });
  return {};
}

function readList(file: SeedFile, text: string): void {
  let limits: Partial<Seed> = {};
  for (const { line, text: whole } of linesOf(text)) {
    const unquoted = whole.trim().replace(/^"(#.*)"$/, "$1");
    const mark = unquoted.search(/(^|\s)#/);
    const comment = mark < 0 ? "" : unquoted.slice(mark).replace(/^[\s#]+/, "");
    const [, name = "", value = ""] = /^([\w -]+?)\s*[:=]\s*(.*)$/.exec(comment) ?? [];
    const hosts = /^\[cdn\]:?(.*)/i.exec(comment)?.[1]?.split(/[\s,]+/) ?? [];
    file.cdns.push(...hosts.filter((host) => host.includes(".")).flatMap((host) => siteNamed(host) ?? []));
    if (annotationName(name)) limits = { ...limits, ...annotate(file, line, name, value) };
    const entry = (mark < 0 ? unquoted : unquoted.slice(0, mark)).trim();
    const url = entry.replace(/^([-*•]|\d+[.)])\s+/, "").replace(/^["'“‘<](.*)["'”’>],?$/, "$1");
    if (/^[,;"]*$/.test(url) || (file.seeds.length === 0 && URL_HEADING.test(url))) continue;
    add(file, line, url, limits);
    limits = {};
  }
}

interface Row {
  line: number;
  cells: string[];
}

function rowsOf(text: string, delimiter: string, maxRows = -1): Row[] {
  const options = { delimiter, relax_quotes: true, relax_column_count: true, comment: "#", comment_no_infix: true };
  const rows: Row[] = [];
  const keep = (cells: string[], { lines }: { lines: number }): null => {
    rows.push({ line: lines, cells: cells.map((cell) => cell.trim().replace(/^"(.*)"$/, "$1")) });
    return null;
  };
  const broken = (): undefined => {
    const line = (rows.at(-1)?.line ?? 0) + 1;
    rows.push({ line, cells: [] });
  };
  const some = maxRows < 0 ? text : text.split("\n", maxRows).join("\n");
  parse(some, { ...options, on_record: keep, skip_records_with_error: true, on_skip: broken });
  return rows;
}

interface Table {
  delimiter: string;
  column: number;
  /** The line of the headings, or 0. */
  headingLine: number;
  headings: string[];
}

function tableIn(text: string, isCsvOrTsv: boolean): Table | null {
  const tables = DELIMITERS.flatMap((delimiter) => {
    const rows = rowsOf(text, delimiter, ROWS_SEARCHED);
    const first = rows.find(({ cells }) => cells.some(isSeed));
    if (!first) return [];
    const above = rows.filter(({ line, cells }) => line < first.line && cells.some(Boolean));
    const named = (heading: RegExp): [Row, number] | undefined =>
      above
        .map((row): [Row, number] => [row, row.cells.findIndex((cell) => heading.test(cell))])
        .findLast(([, column]) => rows.some(({ cells }) => isSeed(cells[column] ?? "")));
    const [headings, headed] = named(URL_HEADING) ?? named(VAGUE_HEADING) ?? [];
    const width = first.cells.length;
    const column = headed ?? first.cells.findIndex(first.cells.some(looksLikeUrl) ? looksLikeUrl : isSeed);
    // Commas are common in the URLs of images, so a bare list is split only on other evidence.
    const isSplit = width > 1 && (column > 0 || delimiter === "\t" || (isCsvOrTsv && rows.every(isAsWide(width))));
    const top = headings ?? (isSplit ? above.at(-1) : undefined);
    if (!headings && !isSplit) return [];
    const agreed = top ? Math.min(width, top.cells.length) : width;
    return [{ delimiter, column, headingLine: top?.line ?? 0, headings: top?.cells ?? [], agreed }];
  });
  const best = tables.toSorted((a, b) => b.agreed - a.agreed)[0];
  // Treat as a list: a single column, or a file with comments and no headings.
  return !best || best.agreed === 1 || (best.headingLine === 0 && /^\s*#|\t#/m.test(text)) ? null : best;
}

function isAsWide(width: number): (row: Row) => boolean {
  return ({ cells }) => cells.length === width || !cells.some(isSeed);
}

function readTable(file: SeedFile, text: string, { delimiter, column, headingLine, headings }: Table): void {
  for (const { line, cells } of rowsOf(text, delimiter)) {
    if (cells.length === 0) file.bad.push({ line, text: "", problem: "a quotation mark is never closed" });
    if (line <= headingLine || !cells.some(Boolean) || cells[column] === headings[column]) continue;
    const limits = headings.map((name, at) =>
      annotationName(name) && cells[at] ? annotate(file, line, name, cells[at]) : {},
    );
    add(file, line, cells[column] ?? "", Object.assign({}, ...limits));
  }
}

type AnnotationName = Exclude<keyof Seed, "url">;

const ANNOTATION_NAMES = new Map<string, AnnotationName>([
  ["depth", "depth"],
  ["maxdepth", "depth"],
  ["maxpages", "maxPages"],
  ["rate", "rate"],
  ["ratelimit", "rate"],
  ["priority", "priority"],
]);

const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600 };
const PER = /^(?:r|reqs?|requests?)?\s*(?:\/|per|p)\s*(s|secs?|seconds?|m|mins?|minutes?|h|hours?)$/i;

/** The seed field that a comment's or column's name refers to, however it is spelled. */
function annotationName(written: string): AnnotationName | undefined {
  return ANNOTATION_NAMES.get(written.toLowerCase().replace(/[\s_-]/g, ""));
}

/** Reads a value such as `5`, `1,000`, `0,4 req/s` or `30 per minute`. A remark in brackets may follow it. */
function readAnnotation(written: string, value: string): Partial<Seed> | { problem: string } {
  const name = annotationName(written);
  const bare = value.replace(/\s+[(#].*|[,;]+$/, "").trim();
  const [, digits = "", unit = ""] = /^([-+]?[\d.,]+(?:e[-+]?\d+)?)\s*(.*)$/i.exec(bare) ?? [];
  const isRate = name === "rate";
  const isGrouped = /^[1-9]\d{0,2}([.,]\d{3})+$/.test(digits);
  const number = Number(isGrouped && !isRate ? digits.replace(/[.,]/g, "") : digits.replace(",", "."));
  const per = unit === "" ? 1 : isRate ? SECONDS[PER.exec(unit)?.[1]?.[0]?.toLowerCase() ?? ""] : undefined;
  const limit =
    name && digits && per && !(isRate && isGrouped && digits.includes(",")) ? { [name]: number / per } : null;
  if (limit && !("problem" in checkSeed({ ...plainSeed("http://example.org/"), ...limit }))) return limit;
  const expected = isRate ? "a rate such as 0.4 req/s" : "a whole number in its range";
  return { problem: `${written} is ${JSON.stringify(value.slice(0, 60))}, which is not ${expected}` };
}
