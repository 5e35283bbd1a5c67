/** A table's columns, by name. */
export type Columns<Row> = Record<keyof Row & string, string>;

/**
 * Reads a wide row as one JSON array. better-sqlite3 takes three times as long to build the object itself, and the
 * frontier reads several rows for every request.
 */
export class PackedRows<Row> {
  /** For CREATE TABLE. */
  readonly definitions: string;
  /** For SELECT, as its only column. */
  readonly packed: string;
  readonly #names: string[];
  readonly #blank: Record<string, unknown>;

  constructor(columns: Columns<Row>) {
    this.#names = Object.keys(columns);
    this.#blank = Object.fromEntries(this.#names.map((name) => [name, null]));
    this.definitions = Object.entries(columns)
      .map((column) => column.join(" "))
      .join(", ");
    this.packed = `json_array(${this.#names.join()})`;
  }

  /** A reader of just these columns. */
  pick<Name extends keyof Row & string>(...names: Name[]): PackedRows<Pick<Row, Name>> {
    return new PackedRows(Object.fromEntries(names.map((name) => [name, ""])) as Columns<Pick<Row, Name>>);
  }

  unpack = (packed: string): Row => {
    const values: unknown[] = JSON.parse(packed);
    const row = { ...this.#blank };
    for (let at = 0; at < values.length; at++) if (values[at] !== null) row[this.#names[at] as string] = values[at];
    return row as Row;
  };
}
