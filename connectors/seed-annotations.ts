import type { Seed } from "../schemas/records/crawl.ts";
import { checkSeed, plainSeed } from "../schemas/seed.ts";

type Name = Exclude<keyof Seed, "url">;

const NAMES = new Map<string, Name>([
  ["depth", "depth"],
  ["maxdepth", "depth"],
  ["maxpages", "maxPages"],
  ["rate", "rate"],
  ["ratelimit", "rate"],
  ["priority", "priority"],
]);

const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600 };
const PER = /^(?:r|reqs?|requests?)?\s*(?:\/|per|p)\s*(s|secs?|seconds?|m|mins?|minutes?|h|hours?)$/i;

/** What a comment's or a column's name sets, however it is spelled. */
export function annotationName(written: string): Name | undefined {
  return NAMES.get(written.toLowerCase().replace(/[\s_-]/g, ""));
}

/** Reads a value such as `5`, `1,000`, `0,4 req/s` or `30 per minute`. A remark in brackets may follow it. */
export function readAnnotation(written: string, value: string): Partial<Seed> | { problem: string } {
  const name = annotationName(written);
  const bare = value.replace(/\s+[(#].*|[,;]+$/, "").trim();
  const [, digits = "", unit = ""] = /^([-+]?[\d.,]+(?:e[-+]?\d+)?)\s*(.*)$/i.exec(bare) ?? [];
  const isRate = name === "rate";
  const isGrouped = /^[1-9]\d{0,2}([.,]\d{3})+$/.test(digits);
  const number = Number(isGrouped && !isRate ? digits.replace(/[.,]/g, "") : digits.replace(",", "."));
  const per = unit === "" ? 1 : isRate ? SECONDS[PER.exec(unit)?.[1]?.[0]?.toLowerCase() ?? ""] : undefined;
  const limit =
    name && digits && per && !(isRate && isGrouped && digits.includes(",")) ? { [name]: number / per } : null;
  if (limit && !("problem" in checkSeed({ ...plainSeed("http://example.org/"), ...limit }))) return limit;
  const expected = isRate ? "a rate such as 0.4 req/s" : "a whole number in its range";
  return { problem: `${written} is ${JSON.stringify(value.slice(0, 60))}, which is not ${expected}` };
}
