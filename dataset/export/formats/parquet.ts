import { ByteWriter, type ColumnSource, ParquetWriter, type SchemaElement } from "hyparquet-writer";
import { compressSync } from "snappy";
import manifest from "../../../package.json" with { type: "json" };
import { timeOf } from "../../../schemas/records/posts.ts";
import type { Fields } from "../../rows/fields.ts";
import { inBatches, type Rows } from "./output.ts";

/** A row group is held in memory several times over while it is encoded. */
const GROUP_ROWS = 10_000;
const GROUP_CHARACTERS = 4_000_000;

type AvroJson =
  | keyof typeof PRIMITIVES
  | ["null", AvroJson]
  | { type: "long" }
  | { type: "array"; items: AvroJson }
  | { type: "map"; values: AvroJson }
  | { type: "record"; fields: { name: string; type: AvroJson }[] };

const PRIMITIVES = {
  string: { type: "BYTE_ARRAY", converted_type: "UTF8" },
  boolean: { type: "BOOLEAN" },
  int: { type: "INT32" },
  long: { type: "INT64" },
  double: { type: "DOUBLE" },
} as const;

const TIMESTAMP = {
  type: "INT64",
  converted_type: "TIMESTAMP_MILLIS",
  logical_type: { type: "TIMESTAMP", isAdjustedToUTC: true, unit: "MILLIS" },
} as const;

/** A field's schema elements, and the conversion of its values for the writer. */
interface Column {
  schema: SchemaElement[];
  convert(value: unknown): unknown;
}

export async function* parquet(rows: Rows, fields: Fields): AsyncGenerator<Buffer> {
  let characters = 0;
  const measure = (text: string): void => {
    characters += text.length;
  };
  const columns = Object.entries(fields).map(([name, { json }]) => {
    return { name, data: [] as unknown[], ...columnOf(name, json as AvroJson, measure) };
  });
  const schema = [{ name: "root", num_children: columns.length }, ...columns.flatMap((column) => column.schema)];
  const writer = new ByteWriter();
  // The writer's own Snappy is JavaScript, and would take a quarter of the export's time.
  const compressors = { SNAPPY: (bytes: Uint8Array) => compressSync(bytes) };
  const file = new ParquetWriter({ writer, schema, compressors, createdBy: `gleaner version ${manifest.version}` });
  const written = (): Buffer => {
    const bytes = Buffer.from(writer.getBuffer());
    writer.index = 0;
    return bytes;
  };
  const endGroup = async (): Promise<Buffer> => {
    const columnData = columns.map(({ name, data }) => sourceOf(name, data.splice(0)));
    await file.write({ columnData, rowGroupSize: GROUP_ROWS });
    characters = 0;
    return written();
  };
  for await (const batch of inBatches(rows)) {
    for (const { name, data, convert } of columns) for (const row of batch) data.push(convert(Reflect.get(row, name)));
    if ((columns[0]?.data.length ?? 0) >= GROUP_ROWS || characters >= GROUP_CHARACTERS) yield await endGroup();
  }
  yield await endGroup();
  await file.finish();
  yield written();
}

/** Text that differs from row to row is passed as bytes: the writer encodes and compares strings far more slowly. */
function sourceOf(name: string, data: unknown[]): ColumnSource {
  const changes = data.filter((value, at) => typeof value === "string" && value !== data[at - 1]).length;
  if (changes <= data.length / 2) return { name, data, offsetIndex: false };
  const bytes = data.map((value) => (typeof value === "string" ? Buffer.from(value) : value));
  return { name, data: bytes, offsetIndex: false, encoding: "PLAIN", statistics: false };
}

/** Every field is optional, as Arrow's are by default, so that files of other tools can be joined to these. */
function columnOf(name: string, json: AvroJson, measure: (text: string) => void): Column {
  if (Array.isArray(json)) return columnOf(name, json[1], measure);
  const column = <T>(element: object, convert: (value: T) => unknown, inner: SchemaElement[] = []): Column => ({
    schema: [{ name, repetition_type: "OPTIONAL", ...element }, ...inner],
    convert: (value) => (value === null || value === undefined ? null : convert(value as T)),
  });
  if (json === "long") return column<number>(PRIMITIVES.long, BigInt);
  if (typeof json === "string") {
    return column(PRIMITIVES[json], (value) => {
      if (typeof value === "string") measure(value);
      return value;
    });
  }
  if (json.type === "long") return column(TIMESTAMP, timeOf);
  if (json.type === "record") {
    const members = json.fields.map((field) => ({ name: field.name, ...columnOf(field.name, field.type, measure) }));
    return column<object>(
      { num_children: members.length },
      (value) => Object.fromEntries(members.map(({ name, convert }) => [name, convert(Reflect.get(value, name))])),
      members.flatMap(({ schema }) => schema),
    );
  }
  if (json.type === "map") {
    // As a list of pairs, because `datasets` cannot read Parquet's own maps.
    const pair = [
      { name: "name", type: "string" as const },
      { name: "value", type: json.values },
    ];
    const { schema, convert } = columnOf(name, { type: "array", items: { type: "record", fields: pair } }, measure);
    return { schema, convert: (map) => convert(Object.entries(map ?? {}).map(([name, value]) => ({ name, value }))) };
  }
  const item = columnOf("element", json.items, measure);
  return column<unknown[]>({ converted_type: "LIST", num_children: 1 }, (items) => items.map(item.convert), [
    { name: "list", repetition_type: "REPEATED", num_children: 1 },
    ...item.schema,
  ]);
}
