/** The earliest and latest of some ISO 8601 dates. They are compared as text, which is right to within a day. */
export class Period {
  first = "";
  last = "";

  add(date: string | null | undefined): void {
    if (!date) return;
    if (!this.first || date < this.first) this.first = date;
    if (date > this.last) this.last = date;
  }
}

/** Why an export leaves out a row that the project holds. */
export const OMISSIONS = {
  "other-date": "Dated outside `--since` and `--until`, or not dated",
  "other-keywords": "None of the export's `--keywords` matches",
  "opted-out": "The page asks not to be indexed or used for AI",
  "signed-in": "Fetched while signed in, so `--share` leaves it out",
  unexamined: "Not examined for faces, so `--share` leaves it out",
  duplicate: "The same picture as another in the export, or a near copy",
} as const;
export type Omission = keyof typeof OMISSIONS;

/** What an export holds and leaves out, counted as it is written. */
export class ExportStats {
  readonly sources = new Map<string, { rows: number; written: Period; fetched: Period }>();
  readonly omitted = new Map<Omission, number>();

  get rows(): number {
    return [...this.sources.values()].reduce((sum, { rows }) => sum + rows, 0);
  }

  /** `dated` holds the posts or the page that the row was made from. */
  count(site: string, dated: { date?: string | null; fetchedAt?: string }[] = [], rows = 1): void {
    const source = this.sources.get(site) ?? { rows: 0, written: new Period(), fetched: new Period() };
    this.sources.set(site, source);
    source.rows += rows;
    for (const { date, fetchedAt } of dated) {
      source.written.add(date);
      source.fetched.add(fetchedAt);
    }
  }

  /** Counts the omission, if any. True if there is none. */
  keeps(omission: Omission | null): boolean {
    if (omission) this.omitted.set(omission, (this.omitted.get(omission) ?? 0) + 1);
    return omission === null;
  }
}
