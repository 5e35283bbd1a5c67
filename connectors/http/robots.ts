import { createRequire } from "node:module";

interface Parsed {
  isAllowed(url: string, agent: string): boolean | undefined;
  getCrawlDelay(agent: string): number | undefined;
}

// Its typings claim a default export that an ES module does not get.
const parse: (url: string, text: string) => Parsed = createRequire(import.meta.url)("robots-parser");

/** The product token that a robots.txt addresses gleaner by. */
const AGENT = "gleaner";

export interface RobotsRules {
  allows(url: string): boolean;
  crawlDelayMs: number;
}

export function robotsUrl(origin: string): string {
  return `${origin}/robots.txt`;
}

export function parseRobots(origin: string, text: string): RobotsRules {
  const parsed = parse(robotsUrl(origin), text);
  return {
    allows: (url) => parsed.isAllowed(url, AGENT) === true,
    crawlDelayMs: Math.max(0, parsed.getCrawlDelay(AGENT) ?? 0) * 1000,
  };
}
