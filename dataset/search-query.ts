import { UserError } from "../schemas/errors.ts";
import { wholeNumber } from "../schemas/settings/define.ts";
import { timeOf } from "../schemas/time.ts";
import { cleanUrl, siteOf } from "../schemas/url.ts";
import type { Query } from "./search.ts";

const MOST_RESULTS = 1000;
const DATE = /^(\d{4})(?:-(\d\d)(?:-(\d\d)(T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?)?)?$/;

/** A search as the user gave it. */
export function readQuery(text: string, { site, since, until, limit }: Record<string, unknown>): Query {
  if (!text.trim()) throw new UserError("There is nothing to search for. Give some words.");
  const most = wholeNumber(1, MOST_RESULTS).safeParse(limit);
  if (!most.success) throw new UserError(`--limit is ${JSON.stringify(limit)}: ${most.error.issues[0]?.message}`);
  const filter = {
    site: typeof site === "string" ? siteNamed(site) : undefined,
    since: typeof since === "string" ? periodOf("--since", since).start : undefined,
    before: typeof until === "string" ? periodOf("--until", until).end : undefined,
  };
  if (Number(filter.since) >= Number(filter.before)) throw new UserError(`--since ${since} is after --until ${until}`);
  return { text, filter, limit: most.data };
}

export function siteNamed(given: string): string {
  const url = cleanUrl(given.includes("://") ? given : `http://${given}`);
  if (!url) throw new UserError(`--site is ${JSON.stringify(given)}: expected a host or a URL`);
  return siteOf(url);
}

/** The first millisecond of a year, month, day or time, and the first after it. */
export function periodOf(flag: string, given: string): { start: number; end: number } {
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
