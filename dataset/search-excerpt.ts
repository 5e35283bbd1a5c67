const EXCERPT = { before: 60, length: 240 };

/** The part of the text around the longest term that it has, or its start. */
export function excerpt(text: string, terms: string[]): string {
  const line = text.replace(/\s+/g, " ");
  const places = terms
    .sort((a, b) => b.length - a.length)
    .map((term) => line.toLowerCase().indexOf(term.toLowerCase()));
  const place = places.find((at) => at >= 0) ?? 0;
  const start = place > EXCERPT.before ? Math.min(place, line.indexOf(" ", place - EXCERPT.before) + 1 || place) : 0;
  const end = start + EXCERPT.length;
  return `${start > 0 ? "…" : ""}${line.slice(start, end)}${end < line.length ? "…" : ""}`;
}
