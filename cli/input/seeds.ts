import { readTextFile } from "../../connectors/files.ts";
import { parseSeedFile } from "../../connectors/seed-file.ts";
import { trustSites } from "../../project/settings.ts";
import { UserError } from "../../schemas/errors.ts";
import type { Seed } from "../../schemas/records/crawl.ts";
import type { Rejection } from "../../schemas/records/rejections.ts";
import { checkSeed, plainSeed, withoutCredentials } from "../../schemas/seed.ts";
import type { CommandContext } from "../context.ts";

/** Beyond this many, bad lines are only counted. All are in the rejections. */
const MAX_WARNINGS = 50;

export interface SeedInput {
  good: Seed[];
  bad: { url: string; problem: string; where: string }[];
  warnings?: string[];
  cdns?: string[];
}

const named = ({ url, where }: SeedInput["bad"][number]): string =>
  `The seed ${JSON.stringify(url.slice(0, 200))}${where}`;

/** Reads the seeds before any project is opened, so that a command with no usable seed creates nothing. */
export function readSeeds(urls: string[], files: string[]): SeedInput {
  const seeds: Required<SeedInput> = { good: [], bad: [], warnings: [], cdns: [] };
  for (const url of urls) {
    const seed = checkSeed(plainSeed(url));
    if ("problem" in seed) seeds.bad.push({ url: withoutCredentials(url), ...seed, where: "" });
    else seeds.good.push(seed);
  }
  for (const file of files) {
    const { seeds: good, bad, ignored, cdns } = parseSeedFile(readTextFile(file, { lossy: true }), file);
    seeds.good = seeds.good.concat(good);
    seeds.cdns = seeds.cdns.concat(cdns);
    for (const { line, text, problem } of bad) {
      seeds.bad.push({ url: withoutCredentials(text), problem, where: ` (${file}, line ${line})` });
    }
    for (const { line, problem } of ignored) seeds.warnings.push(`${file}, line ${line}, is ignored: ${problem}`);
  }
  if (seeds.good.length > 0 || urls.length + files.length === 0) return seeds;
  const [first] = seeds.bad;
  throw new UserError(
    first ? `${named(first)} cannot be crawled: ${first.problem}` : `There is no seed in ${files.join(", ")}`,
  );
}

/** Does all that the seed files ask besides their seeds: reports their bad lines, and trusts their CDNs. */
export async function noteSeeds(
  { project }: CommandContext,
  { bad, warnings = [], cdns = [] }: SeedInput,
): Promise<void> {
  const messages = [...warnings, ...bad.map((seed) => `${named(seed)} is left out: ${seed.problem}`)];
  for (const message of messages.slice(0, MAX_WARNINGS)) project.logger.warn(message);
  if (messages.length > MAX_WARNINGS) project.logger.warn(`${messages.length - MAX_WARNINGS} more lines are bad`);
  const rejections = bad.map(
    ({ url, problem, where }): Rejection => ({
      kind: "seed",
      site: "",
      url,
      reason: "bad-seed",
      detail: problem + where,
      fetchedAt: Date.now(),
      generation: 0,
    }),
  );
  await project.topics.append({ rejections });
  await trustSites(project, cdns);
}
