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
const MAX_SITEMAPS = 1000;
/** Never requested. It has a port, or the library would add one to each URL by parsing it again. */
const ANY_ORIGIN = "http://origin.invalid:1";

/** A host whose Crawl-delay or Retry-After is longer than this is skipped. */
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

/** Without its Sitemap lines, robots.txt is often identical across the sites of one forum engine. */
export function withoutSitemaps(text: string): string {
  return text.replace(SITEMAP, "");
}

/** The rules look only at the path, so pass them only clean URLs of the origin that served them. */
export function parseRobots(text: string): RobotsRules {
  // RFC 9309 compares `%7E` as `~`, and lets no Sitemap line end a group. The library does neither.
  const plain = plainEscapes(withoutSitemaps(text));
  const parsed = parse(robotsUrl(ANY_ORIGIN), plain);
  const training = NO_TRAINING.test(plain) ? parse(robotsUrl(ANY_ORIGIN), signalsAsRules(plain)) : null;
  const onAnyOrigin = (url: string): string => ANY_ORIGIN + plainEscapes(pathOf(url));
  return {
    allows: (url) => parsed.isAllowed(onAnyOrigin(url), AGENT) === true,
    allowsTraining: (url) => training?.isAllowed(onAnyOrigin(url), AGENT) !== false,
    crawlDelayMs: Math.max(0, parsed.getCrawlDelay(AGENT) ?? 0) * 1000,
  };
}

/** Rewrites Content-Signal lines as rules, which are scoped alike. One before any group applies to all agents. */
function signalsAsRules(text: string): string {
  const asRule = (_: string, path = "/", signals = ""): string =>
    NO_TRAINING.test(signals) ? `Disallow: ${path}` : /ai-train/i.test(signals) ? `Allow: ${path}` : "Allow:";
  return `User-agent: *\nAllow:\n${text.replace(RULE, "Allow:").replace(SIGNAL, asRule)}`;
}

export function sitemapsIn(origin: string, text: string): string[] {
  return [...text.matchAll(SITEMAP)].slice(0, MAX_SITEMAPS).flatMap(([, url = ""]) => cleanUrl(url, origin) ?? []);
}
