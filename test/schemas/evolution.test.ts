import { expect, test } from "vitest";
import { array, int, long, nullable, record, string, withDefault } from "../../schemas/avro.ts";
import { avroCodec, compile, fingerprintOf } from "../../schemas/codec.ts";
import shipped from "../../schemas/shipped.json" with { type: "json" };
import { TOPICS } from "../../schemas/topics.ts";

/** Why `current` cannot read what each released schema wrote, by fingerprint. */
function unreadable(current, released) {
  return Object.entries(released).flatMap(([fingerprint, schema]) => {
    try {
      const [writer, reader] = [avroCodec(schema, {}), avroCodec(current, released)];
      // Resolving is not enough: a branch of a union that no longer fits fails only on a record that uses it.
      for (const branch of [0, 1, 2]) reader.decode(writer.encode(example(compile(schema), branch)));
      return [];
    } catch (error) {
      return `${fingerprint}: ${error.message}`;
    }
  });
}

const PRIMITIVES = { null: null, boolean: true, int: 1, long: 2 ** 40, double: 0.5, string: "a", bytes: Buffer.of(1) };

/** A value with an item in every list, which takes the given branch of every union, or its last. */
function example(type, branch) {
  if (type.types) return example(type.types[branch] ?? type.types.at(-1), branch);
  if (type.fields) return Object.fromEntries(type.fields.map((field) => [field.name, example(field.type, branch)]));
  if (type.itemsType) return [example(type.itemsType, branch)];
  if (type.valuesType) return { key: example(type.valuesType, branch) };
  return PRIMITIVES[type.typeName];
}

test("every topic's schema reads the records of every released schema", () => {
  const problems = Object.entries(shipped).flatMap(([topic, released]) =>
    (topic in TOPICS ? unreadable(TOPICS[topic].schema.json, released) : ["it is gone"]).map(
      (why) => `${topic} ${why}`,
    ),
  );
  expect(problems).toEqual([]);
});

test("every topic's schema is recorded, which npm run schemas does", () => {
  const unrecorded = Object.entries(TOPICS).filter(
    ([topic, { schema }]) => !shipped[topic]?.[fingerprintOf(compile(schema.json))],
  );
  expect(unrecorded.map(([topic]) => topic)).toEqual([]);
});

test.each(Object.keys(TOPICS))("the check passes %s against itself", (topic) => {
  const { json } = TOPICS[topic].schema;
  expect(unreadable(json, { [fingerprintOf(compile(json))]: json })).toEqual([]);
});

const inner = record("Inner", { count: int });
const FIELDS = {
  name: string,
  size: long,
  note: nullable(string),
  parts: array(inner),
  extra: nullable(record("Extra", { count: int })),
};

test.each([
  ["adds a field with a default", { ...FIELDS, more: withDefault(int, 1) }, true],
  ["drops a field", { name: string }, true],
  ["widens a nested number", { ...FIELDS, parts: array(record("Inner", { count: long })) }, true],
  ["adds a field with no default", { ...FIELDS, more: int }, false],
  ["narrows a number", { ...FIELDS, size: int }, false],
  ["makes an optional field required", { ...FIELDS, note: string }, false],
  ["changes the type of an optional field", { ...FIELDS, note: nullable(int) }, false],
  ["renames a nested record", { ...FIELDS, parts: array(record("Other", { count: int })) }, false],
  [
    "adds a required field to an optional record",
    { ...FIELDS, extra: nullable(record("Extra", { count: int, more: int })) },
    false,
  ],
])("the check judges a change that %s", (_, fields, isCompatible) => {
  const { json } = record("R", FIELDS);
  const problems = unreadable(record("R", fields).json, { [fingerprintOf(compile(json))]: json });
  expect(problems).toHaveLength(isCompatible ? 0 : 1);
});
