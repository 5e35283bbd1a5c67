import { Argument, type Command, Option } from "commander";
import { EXPORT_DEFAULTS, FORMATS, ROW_KINDS } from "../../dataset/export/format-list.ts";

export const RUN_SETTINGS = "Settings of this run:";

/** Lets a list be given in several flags, of which only the last would otherwise count. */
export const repeated = (value: string, earlier?: string): string => (earlier ? `${earlier},${value}` : value);

export function withExportOptions(command: Command): Command {
  const { chunkSize, chunkOverlap, shardMegabytes } = EXPORT_DEFAULTS;
  const format = new Option("--format <FORMAT>", "How to write them (default: by the extension of --out, or jsonl)");
  return command
    .addArgument(new Argument("<WHAT>", "The rows to write").choices(ROW_KINDS))
    .addOption(format.choices(Object.keys(FORMATS)))
    .option("--out <PATH>", "A file, gzipped if it ends in .gz, or a folder, which gets a dataset card")
    .option("--site <SITE,...>", "Only from these sites", repeated)
    .option("--since <DATE>", "Only posts from this year, month, day or time on")
    .option("--until <DATE>", "Only posts up to and including this year, month, day or time")
    .option("--keywords <WORD,...>", "Only posts with one of these words, phrases or prefix*", repeated)
    .option("--share", "Hash names, ids and URLs, mask contacts and blur faces; this does not guarantee anonymity")
    .option("--keep-duplicates", "Keep near copies among image files")
    .option("--chunk-size <N>", `The most characters in a chunk (default: ${chunkSize})`)
    .option("--chunk-overlap <N>", `The most characters that two chunks share (default: ${chunkOverlap})`)
    .option("--shard-megabytes <N>", `The size of a WebDataset shard (default: ${shardMegabytes})`);
}
