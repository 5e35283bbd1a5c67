import { UserError } from "../schemas/errors.ts";
import type { Seed } from "../schemas/records/crawl.ts";
import type { Rejection } from "../schemas/records/rejections.ts";
import { checkSeed, plainSeed, withoutCredentials } from "../schemas/seed.ts";
import { addSeeds } from "../topology/steering.ts";
import type { Invocation } from "./invocation.ts";
import { listedLines, readTextFile } from "./text-file.ts";

export interface GivenSeeds {
  good: Seed[];
  bad: { url: string; problem: string; message: string }[];
}

/** Reads the seeds before any project is opened, so that a command with no usable seed creates nothing. */
export function readSeeds(urls: string[], files: string[]): GivenSeeds {
  const listed = [
    ...urls.map((text) => ({ text, where: "" })),
    ...files.flatMap((file) =>
      listedLines(readTextFile(file)).map(({ line, text }) => ({ text, where: ` (${file}, line ${line})` })),
    ),
  ];
  const seeds: GivenSeeds = { good: [], bad: [] };
  for (const { text, where } of listed) {
    const seed = checkSeed(plainSeed(text));
    if (!("problem" in seed)) seeds.good.push(seed);
    else {
      const url = withoutCredentials(text);
      seeds.bad.push({
        url,
        ...seed,
        message: `The seed ${JSON.stringify(url.slice(0, 200))}${where} is left out: ${seed.problem}`,
      });
    }
  }
  if (seeds.good.length === 0 && urls.length + files.length > 0) {
    throw new UserError(
      seeds.bad[0]?.message.replace("is left out", "cannot be crawled") ?? `There is no seed in ${files.join(", ")}`,
    );
  }
  return seeds;
}

export async function plantSeeds(invocation: Invocation, seeds: GivenSeeds): Promise<void> {
  await rejectSeeds(invocation, seeds);
  await addSeeds(invocation.project, seeds.good);
}

export async function rejectSeeds({ project }: Invocation, { bad }: GivenSeeds): Promise<void> {
  for (const { message } of bad) project.logger.warn(message);
  const rejections = bad.map(
    ({ url, problem }): Rejection => ({
      kind: "seed",
      site: "",
      url,
      reason: "bad-seed",
      detail: problem,
      fetchedAt: Date.now(),
      generation: 0,
    }),
  );
  await project.journal.append({ rejections });
}
