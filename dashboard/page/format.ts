export const numeral = (value: number): string => value.toLocaleString("en");

export const compact = (value: number): string => value.toLocaleString("en", { notation: "compact" });

export const counted = (count: number, noun: string): string => `${numeral(count)} ${noun}${count === 1 ? "" : "s"}`;

export const perSecond = (rate: number): string => `${rate > 0 && rate < 10 ? rate.toFixed(1) : compact(rate)}/s`;

/** The day as the site gave it, whatever the reader's time zone. Anything but an ISO date is shown as it is. */
export function day(date: string): string {
  const time = /^\d{4}-\d\d-\d\d/.test(date) ? Date.parse(date.slice(0, 10)) : Number.NaN;
  return Number.isNaN(time)
    ? date
    : new Date(time).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" });
}

export const fileSize = (bytes: number): string =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
