import { z } from "zod";
import type { Seed } from "./records/crawl.ts";
import { CRAWLING_SETTINGS } from "./settings/crawling.ts";
import { orNone, wholeNumber } from "./settings/define.ts";
import { cleanUrl, MAX_URL_LENGTH } from "./url.ts";

const { depth, maxPages, rate } = CRAWLING_SETTINGS;

/** Other keys are ignored, so that a producer may carry its own. */
const seedShape = z.object({
  url: z.string({ error: "expected text" }),
  depth: depth.parser.default(null),
  maxPages: maxPages.parser.default(null),
  rate: orNone(rate.parser).default(null),
  priority: orNone(wholeNumber(-1000, 1000)).default(null),
});

export function plainSeed(url: string): Seed {
  return { url, depth: null, maxPages: null, rate: null, priority: null };
}

/** A bare URL or a JSON object, as anyone may produce to the seeds topic. */
export function parseSeedText(text: string): Seed {
  const trimmed = text.trim();
  if (!trimmed.startsWith("{")) return plainSeed(trimmed);
  const parsed = seedShape.safeParse(JSON.parse(trimmed));
  if (!parsed.success) throw new Error(`The seed's ${firstProblem(parsed.error)}`);
  return parsed.data;
}

/** The seed with a clean URL, or what is wrong with it. A bare domain means https. */
export function checkSeed(seed: Seed): Seed | { problem: string } {
  const parsed = seedShape.safeParse(seed);
  if (!parsed.success) return { problem: `its ${firstProblem(parsed.error)}` };
  const input = seed.url.trim();
  if (input.length > MAX_URL_LENGTH) return { problem: `it is longer than ${MAX_URL_LENGTH} characters` };
  if (/[\r\n]/.test(input)) return { problem: "it has several lines, and a seed is one URL" };
  const isBare = /^[\p{L}\p{N}-]+(\.[\p{L}\p{N}-]+)+(:\d+)?([/?#]|$)/u.test(input);
  const absolute = URL.parse(isBare ? `https://${input}` : input);
  const url = absolute && cleanUrl(absolute.href);
  if (!url) return { problem: "it is not an http or https URL" };
  if (absolute.username || absolute.password) return { problem: "it holds a user name or password" };
  return { ...parsed.data, url };
}

function firstProblem({ issues: [issue] }: z.ZodError): string {
  return `${issue?.path.join(".")} is wrong: ${issue?.message}`;
}

/**
 * Matches credentials in invalid URLs too: the scheme may be missing, and a password may contain a slash, as AWS keys
 * do. A colon before a port does not start a password.
 */
const CREDENTIALS = /(?<=\/\/|^|[\s",])[^\s/:",]*:(?!\/\/|\d+\/)\S*@|(?<=\/\/)[^/\s]*@/g;

/** Redacts a bad seed or setting, so that it can be shown and stored. */
export function withoutCredentials(input: string): string {
  return input.slice(0, MAX_URL_LENGTH).replace(CREDENTIALS, "***@");
}
