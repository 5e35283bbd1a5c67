import type { z } from "zod";
import { UserError } from "../schemas/errors.ts";
import { flagName } from "../schemas/settings/index.ts";
import { timeOf } from "../schemas/time.ts";
import { siteNamed } from "../schemas/url.ts";

const DATE = /^(\d{4})(?:-(\d\d)(?:-(\d\d)(T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?)?)?$/;

/** In milliseconds. `since` is included and `before` is not. */
export interface Span {
  since?: number | undefined;
  before?: number | undefined;
}

export function readFlag<T>(name: string, parser: z.ZodType<T>, given: unknown): T {
  const parsed = parser.safeParse(given);
  if (parsed.success) return parsed.data;
  throw new UserError(`--${flagName(name)} is ${JSON.stringify(given)}: ${parsed.error.issues[0]?.message}`);
}

export function readSite(given: string): string {
  const site = siteNamed(given);
  if (!site) throw new UserError(`--site is ${JSON.stringify(given)}: expected a host or a URL`);
  return site;
}

export function readSpan({ since, until }: Record<string, unknown>): Span {
  const span = {
    since: since === undefined ? undefined : periodOf("--since", String(since).trim()).start,
    before: until === undefined ? undefined : periodOf("--until", String(until).trim()).end,
  };
  if (Number(span.since) >= Number(span.before)) throw new UserError(`--since ${since} is after --until ${until}`);
  return span;
}

export function isBounded({ since, before }: Span): boolean {
  return (since ?? before) !== undefined;
}

/** What has no date is within no bounds. */
export function isWithin(span: Span, date: string | null): boolean {
  if (!isBounded(span)) return true;
  const time = timeOf(date);
  return time !== null && time >= (span.since ?? time) && time < (span.before ?? Number.POSITIVE_INFINITY);
}

/** The first millisecond of a year, month, day or time, and the first after it. */
function periodOf(flag: string, given: string): { start: number; end: number } {
  const [, year, month, day, time] = DATE.exec(given) ?? [];
  const start = year ? timeOf(given) : null;
  // `Date.parse` would take February 30 for a day in March.
  if (start === null || (day && new Date(given.slice(0, 10)).getUTCDate() !== Number(day))) {
    throw new UserError(`${flag} is ${JSON.stringify(given)}: expected a date such as 2024, 2024-05 or 2024-05-31`);
  }
  if (time) return { start, end: start + 1 };
  const next = new Date(start);
  if (day) next.setUTCDate(next.getUTCDate() + 1);
  else next.setUTCMonth(next.getUTCMonth() + (month ? 1 : 12));
  return { start, end: next.getTime() };
}
