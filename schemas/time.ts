/** A post's ISO 8601 date in milliseconds since 1970. One with no zone counts as UTC, so that every machine agrees. */
export function timeOf(date: string | null): number | null {
  const time = date ? Date.parse(/T[\d:.]+$/.test(date) ? `${date}Z` : date) : Number.NaN;
  return Number.isNaN(time) ? null : time;
}
