import { createRequire } from "node:module";
import { cleanUrl, pathOf, plainEscapes } from "../../schemas/url.ts";
import { AGENT, NO_TRAINING } from "./opt-outs.ts";

interface Parsed {
  isAllowed(url: string, agent: string): boolean | undefined;
  getCrawlDelay(agent: string): number | undefined;
}

// Its typings claim a default export that an ES module does not get.
const parse: (url: string, text: string) => Parsed = createRequire(import.meta.url)("robots-parser");

const SITEMAP = /^[ \t]*sitemap[ \t]*:[ \t]*([^\s#]+).*/gim;
const RULE = /^[ \t]*((dis)?allow)[ \t]*:.*/gim;
const SIGNAL = /^[ \t]*content-signals?[ \t]*:[ \t]*(\/\S*)?([^#\r\n]*).*/gim;
const MOST_SITEMAPS = 1000;
/** Never asked. It has a port, which the library would otherwise set on each URL by parsing it again. */
const ANY_ORIGIN = "http://origin.invalid:1";

/** A host that asks for a longer rest than this, by Crawl-delay or Retry-After, is not waited for. */
export const MAX_DELAY_MS = 15 * 60_000;

export interface RobotsRules {
  allows(url: string): boolean;
  /** False where a Content-Signal line says ai-train=no. */
  allowsTraining(url: string): boolean;
  crawlDelayMs: number;
}

export function robotsUrl(origin: string): string {
  return `${origin}/robots.txt`;
}

/** The rest of the file is often the same for every site that runs one forum engine. */
export function withoutSitemaps(text: string): string {
  return text.replace(SITEMAP, "");
}

/** The rules judge a clean URL by its path, so the caller must give them only URLs of the origin that served them. */
export function parseRobots(text: string): RobotsRules {
  // RFC 9309 compares `%7E` as `~`, and lets no Sitemap line end a group. The library does neither.
  const plain = plainEscapes(withoutSitemaps(text));
  const parsed = parse(robotsUrl(ANY_ORIGIN), plain);
  const training = NO_TRAINING.test(plain) ? parse(robotsUrl(ANY_ORIGIN), signalsAsRules(plain)) : null;
  const asked = (url: string): string => ANY_ORIGIN + plainEscapes(pathOf(url));
  return {
    allows: (url) => parsed.isAllowed(asked(url), AGENT) === true,
    allowsTraining: (url) => training?.isAllowed(asked(url), AGENT) !== false,
    crawlDelayMs: Math.max(0, parsed.getCrawlDelay(AGENT) ?? 0) * 1000,
  };
}

/** Signals belong to groups and paths just as rules do. One above every group is for everybody. */
function signalsAsRules(text: string): string {
  const asRule = (_: string, path = "/", signals = ""): string =>
    NO_TRAINING.test(signals) ? `Disallow: ${path}` : /ai-train/i.test(signals) ? `Allow: ${path}` : "Allow:";
  return `User-agent: *\nAllow:\n${text.replace(RULE, "Allow:").replace(SIGNAL, asRule)}`;
}

export function sitemapsIn(origin: string, text: string): string[] {
  return [...text.matchAll(SITEMAP)].slice(0, MOST_SITEMAPS).flatMap(([, url = ""]) => cleanUrl(url, origin) ?? []);
}
