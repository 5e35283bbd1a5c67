import { once } from "node:events";
import { open, readFile, stat } from "node:fs/promises";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { z } from "zod";
import { unreadable } from "../../connectors/files.ts";
import type { Logger } from "../../connectors/logger.ts";
import { type MineResult, minePage, recipeMiss } from "../../extraction/mine.ts";
import type { PageSource } from "../../extraction/page.ts";
import { decodeHtml } from "../../extraction/text/decode.ts";
import { UserError } from "../../schemas/errors.ts";
import { STRATEGIES, type Strategy } from "../../schemas/records/posts.ts";
import { DEFAULT_SETTINGS, type Settings } from "../../schemas/settings/index.ts";
import { cleanUrl } from "../../schemas/url.ts";
import { counted } from "../../schemas/wording.ts";
import { EXIT } from "../exit.ts";
import { type Flags, loadSettings } from "../input/settings.ts";
import { table } from "../output/format.ts";
import { printable, Terminal } from "../output/terminal.ts";

/** Stands for the address of a file that has no `--url`. The name is reserved, so it leads nowhere. */
const NO_URL = "http://page.invalid/";

const Line = z.object({
  id: z.unknown().optional(),
  url: z
    .string()
    .transform((url) => cleanUrl(url))
    .pipe(z.string({ error: "expected an http or https URL" })),
  html: z.string(),
  fetchedAt: z.iso.datetime({ offset: true }).optional(),
});

type Miner = (source: PageSource) => Promise<MineResult>;

export async function mine(given: string | undefined, flags: Flags): Promise<void> {
  const settings = { ...DEFAULT_SETTINGS, ...(await loadSettings(flags)) };
  const { logger } = new Terminal(settings.logLevel);
  const without = strategiesIn(flags.without as string | undefined);
  const miner: Miner = async (source) => {
    const result = await minePage(source, settings, without);
    const miss = recipeMiss(source.url, result);
    if (miss) logger.warn(miss);
    return result;
  };
  if (flags.jsonl) return mineLines(given ?? "-", miner, flags.explain === true, (message) => logger.warn(message));
  if (!given) throw new UserError("Give a file or a URL to mine, - for standard input, or --jsonl.");
  const source = /^[a-z][a-z\d+.-]*:\/\//i.test(given)
    ? await fetched(given, settings, logger)
    : await saved(given, flags.url as string | undefined);
  const result = await miner(source);
  console.log(
    flags.explain
      ? explanation(result)
      : JSON.stringify({ url: source.url, ...shown(result), links: result.links }, null, 2),
  );
}

function strategiesIn(list = ""): Strategy[] {
  return list
    .split(",")
    .filter(Boolean)
    .map((name) => {
      const way = STRATEGIES.find((known) => known === name.trim());
      if (!way) throw new UserError(`--without has "${name}": expected some of ${STRATEGIES.join(", ")}`);
      return way;
    });
}

function shown({ pageKind, threadId, title, posts, refusal }: MineResult): object {
  return { pageKind, threadId, title, posts, rejection: refusal };
}

function explanation({ pageKind, title, posts, refusal, trials, links, unfollowed }: MineResult): string {
  const rows = STRATEGIES.map((way) => {
    const trial = trials.find((each) => each.way === way);
    return [way, !trial ? "not tried" : trial.found ? "used" : "not used", printable(trial?.note ?? "")];
  });
  const left = Object.entries(unfollowed).map(([reason, count]) => `${count} ${reason}`);
  return [
    `${pageKind}: ${printable(title ?? "no title")}`,
    refusal ? `No post is kept (${refusal.reason}). ${refusal.detail}` : `${counted(posts.length, "post")} kept`,
    "",
    ...table(rows, 3),
    "",
    `${counted(links.length, "link")} to follow${left.length > 0 ? `; not followed: ${left.join(", ")}` : ""}`,
  ].join("\n");
}

async function fetched(url: string, settings: Settings, logger: Logger): Promise<PageSource> {
  const { withSiteClient } = await import("../../operations/sample-site.ts");
  return withSiteClient(url, settings, logger, (client) => client.page(client.start));
}

/** A file's relative dates count back from when it was saved. */
async function saved(file: string, address = NO_URL): Promise<PageSource> {
  const url = cleanUrl(address);
  if (!url) throw new UserError(`--url is "${address}": expected an http or https URL`);
  if (file === "-") return { url, html: decodeHtml(await buffer(process.stdin)), fetchedAt: Date.now() };
  const [bytes, { mtimeMs }] = await Promise.all([readFile(file), stat(file)]).catch(failureOn(file));
  return { url, html: decodeHtml(bytes), fetchedAt: Math.floor(mtimeMs) };
}

const failureOn = (file: string) => (error: unknown) => Promise.reject(unreadable(file, error));

/** A bad line is reported and fails the command, but stops no other line. */
async function mineLines(
  file: string,
  miner: Miner,
  explains: boolean,
  warn: (message: string) => void,
): Promise<void> {
  const input = file === "-" ? process.stdin : (await open(file).catch(failureOn(file))).createReadStream();
  const now = Date.now();
  let number = 0;
  for await (const text of createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY })) {
    number++;
    if (text.trim() === "") continue;
    const line = lineIn(text);
    if (typeof line === "string") {
      warn(`Line ${number} is left out: ${line}`);
      process.exitCode = EXIT.failed;
      continue;
    }
    const { id, url, html, fetchedAt } = line;
    const result = await miner({ url, html, fetchedAt: fetchedAt ? Date.parse(fetchedAt) : now });
    const row = { id, url, ...shown(result), ...(explains && { trials: result.trials }) };
    if (!process.stdout.write(`${JSON.stringify(row)}\n`)) await once(process.stdout, "drain");
  }
}

/** The line, or what is wrong with it. */
function lineIn(text: string): z.infer<typeof Line> | string {
  try {
    const { data, error } = Line.safeParse(JSON.parse(text.replace(/^\ufeff/, "")));
    return data ?? error.issues.map(({ path, message }) => [...path, message].join(": ")).join("; ");
  } catch {
    return "it is not JSON";
  }
}
