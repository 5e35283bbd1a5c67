import { UserError } from "../schemas/errors.ts";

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
