// Every command with its flags.
import { Command, Option } from "commander";
import manifest from "../package.json" with { type: "json" };
import type { Offered } from "./input/flags.ts";
import { RUN_SETTINGS, withExportOptions } from "./input/options.ts";

const EMBEDDING: Offered[] = ["locating", "qdrant", "models", "imageModel"];
const ACCESS: Offered[] = ["cookies", "headers", "proxy"];
const FETCHING: Offered[] = ["timeoutSeconds", "rate", "contact", "blockHost", ...ACCESS, "logLevel"];

/**
 * Each command's code is loaded when it runs, so that small commands start quickly. The settings, which take longer to
 * load than all the rest of `--help`, are left out unless the arguments may name a command.
 */
export async function createProgram(args: string[]): Promise<Command> {
  const flags = args.every((arg) => arg.startsWith("-")) ? null : await import("./input/flags.ts");
  const program = new Command("gleaner").description(manifest.description).version(manifest.version);
  program
    .showHelpAfterError(false)
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error/, "gleaner").replace("\n(", " (")) });
  const command = (name: string, summary: string, settings: Offered[]): Command => {
    const made = program.command(name).description(summary);
    flags?.addSettings(made, settings);
    return made.addOption(new Option("--config <FILE>", "A YAML or JSON file of settings").helpGroup(RUN_SETTINGS));
  };
  const json = (): Option => new Option("--json", "Print the result as JSON");
  const ui = (): Option => new Option("--ui", "Serve the dashboard during the crawl, and after it until Ctrl-C");
  const each = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  const seedFiles = (): Option =>
    new Option("--seeds <FILE>", "A file of seed URLs; - is standard input").argParser(each);

  command("crawl [URL...]", "Crawl sites until done; run again, it resumes", ["all"])
    .option("--refresh", "Ask the sites what has changed, and count the posts added, changed and removed")
    .option("--watch <INTERVAL>", "Refresh until stopped, resting this long in between, such as 30m or 6h")
    .option("--retry-failed", "Fetch only the URLs that failed or were denied")
    .addOption(seedFiles())
    .addOption(json())
    .addOption(ui())
    .action(async (urls, flags) => (await import("./commands/crawl.ts")).crawlCommand(urls, flags));

  command("demo", "Crawl a small forum served on loopback, into gleaner-demo", ["all"])
    .addOption(json())
    .addOption(ui())
    .action(async (flags) => (await import("./commands/demo.ts")).demo(flags));

  command("seed [URL...]", "Add seeds for running processors to crawl", ["all"])
    .addOption(seedFiles())
    .action(async (urls, flags) => (await import("./commands/seed.ts")).seed(urls, flags));

  command("run [PROCESSOR...]", "Run all or some processors until stopped, and serve /metrics", ["all"]).action(
    async (names, flags) => (await import("./commands/run.ts")).run(names, flags),
  );

  command("replay <PROCESSOR|dead-letters>", "Process what is stored again, with no request to any site", ["all"])
    .option("--site <SITE>", "Only what came from this site")
    .option(
      "--since <TIME>",
      "Only what was fetched from this date or time on (UTC unless it says), or since 90m, 12h or 7d ago",
    )
    .addOption(json())
    .action(async (name, flags) => (await import("./commands/replay.ts")).replay(name, flags));

  withExportOptions(command("export", "Write the results", ["locating", "faces", "models"])).action(
    async (what, flags) => (await import("./commands/export.ts")).exportRows(what, flags),
  );

  command("import <FILE...>", "Mine the pages of WARC files, with no request to any site", ["all"])
    .addOption(json())
    .action(async (files, flags) => (await import("./commands/import.ts")).importFiles(files, flags));

  command("forget", "Erase a page, a site or an author for good; alone, finish earlier erasures", EMBEDDING)
    .option("--url <URL>", "A page or an image", each)
    .option("--site <SITE>", "A whole site; with --author, only where to erase the author", each)
    .option("--author <NAME|URL>", "A person's posts and images, by name or by profile", each)
    .option("--dry-run", "Only say what would be erased")
    .addOption(json())
    .action(async (flags) => (await import("./commands/forget.ts")).forget(flags));

  command("mine [FILE|URL]", "Print the posts of one page as JSON, with no project", [
    "keywords",
    "match",
    "images",
    "recipes",
    "minerModule",
    ...FETCHING,
  ])
    .option("--jsonl", "Read {id, url, html} lines from FILE or standard input, and write a line for each")
    .option("--explain", "Say what each strategy for finding posts made of the page")
    .option("--url <URL>", "The address that FILE was saved from")
    .option("--without <WAY,...>", "Leave out some strategies for finding posts")
    .action(async (source, flags) => (await import("./commands/mine.ts")).mine(source, flags));

  command("learn <URL>", "Sample a site and print a recipe for the config file", FETCHING).action(async (url, flags) =>
    (await import("./commands/learn.ts")).learn(url, flags),
  );

  command("index", "Embed the posts and images that are not yet embedded", [...EMBEDDING, "device", "workers"])
    .addOption(json())
    .action(async (flags) => (await import("./commands/build-index.ts")).index(flags));

  command("search <TEXT...>", "Search posts or images by keyword, and by meaning once indexed", [...EMBEDDING, "faces"])
    .option("--images", "Find images instead of posts")
    .option("--site <SITE>", "Only from this site")
    .option("--since <DATE>", "Only posts from this year, month, day or time on")
    .option("--until <DATE>", "Only posts up to and including this year, month, day or time")
    .option("--limit <N>", "How many results to show", "10")
    .addOption(json())
    .action(async (words, flags) => (await import("./commands/search.ts")).search(words.join(" "), flags));

  command("status", "Show each processor's lag and each site's totals", ["locating"])
    .addOption(json())
    .action(async (flags) => (await import("./commands/status.ts")).status(flags));

  command("dead-letters", "List the records that could not be processed, with their errors", ["locating"])
    .option("--site <SITE>", "Only those of this site")
    .addOption(json())
    .action(async (flags) => (await import("./commands/replay.ts")).deadLetters(flags));

  command("topology", "Print the topics, schemas and groups of a project", ["prefix", "partitions", "replication"])
    .addOption(json())
    .action(async (flags) => (await import("./commands/topology.ts")).topology(flags));

  command("ui", "Serve the dashboard", ["all"])
    .option("--host <HOST>", "Short for --ui-host")
    .option("--port <PORT>", "Short for --ui-port")
    .action(async (flags) => (await import("./commands/ui.ts")).ui(flags));

  command("doctor", "Check the settings, every service, the models and the browser", ["all"])
    .addOption(json())
    .action(async (flags) => (await import("./commands/doctor.ts")).doctor(flags));

  command("up", "Start local Kafka and S3 for a data folder", ["data", "prefix", "partitions", "logLevel"])
    .addOption(json())
    .action(async (flags) => (await import("./commands/servers.ts")).up(flags));

  command("down", "Stop a data folder's local servers", ["data"]).action(async (flags) =>
    (await import("./commands/servers.ts")).down(flags),
  );

  return program;
}
