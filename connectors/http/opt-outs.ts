import type { Refusal } from "../../schemas/reasons.ts";
import type { OptOut } from "../../schemas/settings/crawling.ts";
import { pathOf, plainEscapes } from "../../schemas/url.ts";
import { matchesWildcards } from "../../schemas/url-patterns.ts";

/** The product token that robots.txt, robots meta tags and X-Robots-Tag address gleaner by. */
export const AGENT = "gleaner";

const DIRECTIVES = new Map<string, OptOut[]>([
  ["noindex", ["noindex"]],
  ["nofollow", ["nofollow"]],
  ["none", ["noindex", "nofollow"]],
  ["noai", ["noai"]],
  ["noimageai", ["noimageai"]],
  ["noimageindex", ["noimageai"]],
]);

/** Directives with a value after a colon. Any other word before a colon names the crawler being addressed. */
const VALUED = /^(max-[\w-]+|unavailable_after)$/;

export const NO_TRAINING = /\bai-train\s*=\s*no\b/i;

function directivesIn(value: string): OptOut[] {
  let isOurs = true;
  return value
    .toLowerCase()
    .split(/[,\n]/)
    .flatMap((part) => {
      const [, name, rest = part] = /^\s*([a-z*][\w-]*)\s*:(.*)/.exec(part) ?? [];
      if (name && VALUED.test(name)) return [];
      if (name) isOurs = name === AGENT || name === "*";
      return isOurs ? rest.split(/[\s;]+/).flatMap((word) => DIRECTIVES.get(word) ?? []) : [];
    });
}

/** What a header or a `<meta>` of each name opts out of. */
const SIGNALS: Record<string, (value: string) => OptOut[]> = {
  "x-robots-tag": (value) => value.split("\n").flatMap(directivesIn),
  robots: directivesIn,
  [AGENT]: directivesIn,
  "tdm-reservation": (value) => (/^\s*1\b/.test(value) ? ["tdm-reserved"] : []),
  "content-signal": (value) => (NO_TRAINING.test(value) ? ["content-signal"] : []),
};

/** The opt-outs among headers and `<meta>` tags, given by lower-case name, each with its source text. */
export function optOutsIn(fields: [name: string, value: string][], ignored: OptOut[]): Map<OptOut, string> {
  const found = new Map<OptOut, string>();
  for (const [name, value] of fields) {
    for (const optOut of Object.hasOwn(SIGNALS, name) ? (SIGNALS[name]?.(value) ?? []) : []) {
      if (!ignored.includes(optOut)) found.set(optOut, `${name}: ${value.slice(0, 100)}`);
    }
  }
  return found;
}

/** The opt-out that keeps a page's posts, or an image, out of the dataset. */
export function optOutOf(kind: "page" | "image", found: Map<OptOut, string>): Refusal | null {
  for (const [reason, detail] of found) {
    if (reason !== "nofollow" && (kind === "image" || reason !== "noimageai")) return { reason, detail };
  }
  return null;
}

export type TdmRule = [location: string, reserved: boolean];

export function tdmrepUrl(origin: string): string {
  return `${origin}/.well-known/tdmrep.json`;
}

/** The rules of a tdmrep.json. Any other text, such as a site's catch-all page, has none. */
export function tdmRulesIn(text: string): TdmRule[] {
  try {
    return [JSON.parse(text)]
      .flat()
      .filter((rule) => typeof rule?.location === "string")
      .map((rule) => [plainEscapes(rule.location), Number(rule["tdm-reservation"]) === 1]);
  } catch {
    return [];
  }
}

export function reservesTdm(rules: TdmRule[], url: string): boolean {
  return rules.find(([location]) => matchesWildcards(location, plainEscapes(pathOf(url))))?.[1] ?? false;
}
