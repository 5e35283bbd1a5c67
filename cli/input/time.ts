import { UserError } from "../../schemas/errors.ts";

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
/** Timers overflow after 24 days. */
const LONGEST_MS = 21 * 86_400_000;

/** Reads `90s`, `15 min`, `6h` or `1d` as milliseconds. A number alone is seconds, and anything else NaN. */
export function lengthMs(given: string): number {
  const [, number, unit = "s"] =
    /^([\d.]+)\s*(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?)?$/.exec(given.trim().toLowerCase()) ?? [];
  return Math.round(Number(number) * (UNIT_MS[unit[0] ?? ""] ?? Number.NaN));
}

export function intervalMs(flag: string, given: string): number {
  const ms = lengthMs(given);
  if (ms >= 1000 && ms <= LONGEST_MS) return ms;
  throw new UserError(`${flag} is ${JSON.stringify(given)}: expected a time from 1s to 21d, such as 30m or 6h`);
}

/** A record holds no time further back. */
const MAX_AGE_MS = 8e15;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

export function sinceOf(text: string, now: number): number {
  const age = /[a-z]$/.test(text) ? lengthMs(text) : Number.NaN;
  if (age < MAX_AGE_MS) return now - age;
  const [, day = "", clock = "00:00", zone = "Z"] = ISO_TIME.exec(text) ?? [];
  const time = day ? Date.parse(`${day}T${clock}${zone}`) : Number.NaN;
  // Date.parse takes the 30th of February for a day in March.
  if (!Number.isNaN(time) && new Date(day).toISOString().startsWith(day)) return time;
  throw new UserError(`--since is "${text}": expected 2027-01-31, 2027-01-31T08:00Z, or an age such as 90m, 12h or 7d`);
}
