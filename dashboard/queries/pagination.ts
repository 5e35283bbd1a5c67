// Keyset pagination. A cursor is the sort key of a page's last row, as JSON.
import { z } from "zod";
import { UserError } from "../../schemas/errors.ts";
import type { Paged } from "../api.ts";

export type QueryParameters = Partial<Record<string, string>>;
type Cursor = (string | number)[];

/** Returns `first` if there is no cursor. A cursor must have the same length as `first`. */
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

/** The first `size` rows that `toRow` does not drop. It reads one more, so that the last page is never empty. */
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
