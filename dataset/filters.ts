import type { z } from "zod";
import { UserError } from "../schemas/errors.ts";
import { timeOf } from "../schemas/records/posts.ts";
import { flagName } from "../schemas/settings/index.ts";
import { siteNamed } from "../schemas/url.ts";

const DATE = /^(\d{4})(?:-(\d\d)(?:-(\d\d)(T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?)?)?$/;

/** In milliseconds. `since` is included and `before` is not. */
export interface DateRange {
  since?: number | undefined;
  before?: number | undefined;
}

export function readFlag<T>(name: string, parser: z.ZodType<T>, value: unknown): T {
  const parsed = parser.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new UserError(`--${flagName(name)} is ${JSON.stringify(value)}: ${parsed.error.issues[0]?.message}`);
}

export function readSite(value: string): string {
  const site = siteNamed(value);
  if (!site) throw new UserError(`--site is ${JSON.stringify(value)}: expected a host or a URL`);
  return site;
}

export function readDateRange({ since, until }: Record<string, unknown>): DateRange {
  const range = {
    since: since === undefined ? undefined : periodOf("--since", String(since).trim()).start,
    before: until === undefined ? undefined : periodOf("--until", String(until).trim()).end,
  };
  if (Number(range.since) >= Number(range.before)) throw new UserError(`--since ${since} is after --until ${until}`);
  return range;
}

export function isBounded({ since, before }: DateRange): boolean {
  return (since ?? before) !== undefined;
}

/** A row without a date is outside every bounded range. */
export function isWithin(range: DateRange, date: string | null): boolean {
  if (!isBounded(range)) return true;
  const time = timeOf(date);
  return time !== null && time >= (range.since ?? time) && time < (range.before ?? Number.POSITIVE_INFINITY);
}

/** The first millisecond of a year, month, day or time, and the first after it. */
function periodOf(flag: string, value: string): { start: number; end: number } {
  const [, year, month, day, time] = DATE.exec(value) ?? [];
  const start = year ? timeOf(value) : null;
  // `Date.parse` would take February 30 for a day in March.
  if (start === null || (day && new Date(value.slice(0, 10)).getUTCDate() !== Number(day))) {
    throw new UserError(`${flag} is ${JSON.stringify(value)}: expected a date such as 2024, 2024-05 or 2024-05-31`);
  }
  if (time) return { start, end: start + 1 };
  const next = new Date(start);
  if (day) next.setUTCDate(next.getUTCDate() + 1);
  else next.setUTCMonth(next.getUTCMonth() + (month ? 1 : 12));
  return { start, end: next.getTime() };
}
