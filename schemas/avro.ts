/** Builders that make an Avro schema and its TypeScript type from one definition. */

export interface Avro<T> {
  readonly json: unknown;
  /** The value that a reader takes when an older writer lacks the field. */
  readonly fallback?: { readonly value: unknown };
  /** Never set: it only carries the type. */
  readonly type?: T;
}

export type Infer<A> = A extends Avro<infer T> ? T : never;

export const string: Avro<string> = { json: "string" };
export const boolean: Avro<boolean> = { json: "boolean" };
export const int: Avro<number> = { json: "int" };
export const long: Avro<number> = { json: "long" };
export const double: Avro<number> = { json: "double" };
export const bytes: Avro<Buffer> = { json: "bytes" };
/** Milliseconds since 1970, UTC. */
export const timestamp: Avro<number> = { json: { type: "long", logicalType: "timestamp-millis" } };

export function nullable<T>(inner: Avro<T>): Avro<T | null> {
  return { json: ["null", inner.json], fallback: { value: null } };
}

export function array<T>(items: Avro<T>): Avro<T[]> {
  return { json: { type: "array", items: items.json }, fallback: { value: [] } };
}

export function map<T>(values: Avro<T>): Avro<Record<string, T>> {
  return { json: { type: "map", values: values.json }, fallback: { value: {} } };
}

/** An enum that is stored as a string, so that the list can grow without a new schema. */
export function word<const T extends string>(_words: readonly T[]): Avro<T> {
  return { json: "string" };
}

export function withDefault<T>(inner: Avro<T>, value: T): Avro<T> {
  return { ...inner, fallback: { value } };
}

/** Avro lets a schema define each name once, so a record may appear only once within another. */
export function record<F extends Record<string, Avro<unknown>>>(
  name: string,
  fields: F,
): Avro<{ [K in keyof F]: Infer<F[K]> }> {
  return {
    json: {
      type: "record",
      name: `gleaner.${name}`,
      fields: Object.entries(fields).map(([field, { json, fallback }]) => ({
        name: field,
        type: json,
        ...(fallback && { default: fallback.value }),
      })),
    },
  };
}
