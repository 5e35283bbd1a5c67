import { z } from "zod";
import { UserError } from "../../schemas/errors.ts";
import type { Paged } from "../api.ts";

export type QueryParameters = Partial<Record<string, string>>;
type Cursor = (string | number)[];

/** The key that a slice gave as `next`, or `first` at the start. It has the length of `first`. */
export function parseCursor(after: string | undefined, first: Cursor): Cursor {
  if (!after) return first;
  try {
    return z
      .array(z.union([z.string(), z.number()]))
      .length(first.length)
      .parse(JSON.parse(after));
  } catch {
    throw new UserError(`${JSON.stringify(after.slice(0, 100))} is not the key of a slice`);
  }
}

/** The first rows that `show` does not drop. It reads one more, so that the last slice is never empty. */
export function paginate<Stored, Row>(
  stored: Iterable<Stored>,
  size: number,
  { cursorOf, toRow }: { cursorOf(stored: Stored): Cursor; toRow(stored: Stored): Row | undefined },
): Paged<Row> {
  const rows: Row[] = [];
  let last: Cursor = [];
  for (const each of stored) {
    const row = toRow(each);
    if (row === undefined) continue;
    if (rows.length === size) return { rows, next: JSON.stringify(last) };
    rows.push(row);
    last = cursorOf(each);
  }
  return { rows, next: null };
}
