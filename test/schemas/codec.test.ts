import { expect, test } from "vitest";
import { int, nullable, record, string } from "../../schemas/avro.ts";
import { avroCodec, compile, fingerprintOf, topicCodec } from "../../schemas/codec.ts";
import { plainSeed } from "../../schemas/seed.ts";

test.each([
  ["null", 7195948357588979594n],
  ["int", 8247732601305521295n],
  ["string", -8142146995180207161n],
])("the fingerprint of %s is the one in Avro's own test data", (schema, expected) => {
  expect(Buffer.from(fingerprintOf(compile(schema)), "hex").readBigInt64LE()).toBe(expected);
});

test("a record of an older schema is read with the new fields' defaults, and an unknown schema is named", () => {
  const [before, after] = [record("R", { a: string }).json, record("R", { a: string, b: nullable(int) }).json];
  const older = avroCodec(before, {});
  expect(avroCodec(after, { [older.fingerprint]: before }).decode(older.encode({ a: "x" }))).toEqual({
    a: "x",
    b: null,
  });
  expect(() => avroCodec(after, {}).decode(older.encode({ a: "x" }))).toThrow(older.fingerprint);
});

test("a seed may be Avro, a bare URL or a JSON object", () => {
  const { encode, decode } = topicCodec("seeds");
  const seed = plainSeed("https://a.test/");
  expect(decode(encode(seed))).toEqual(seed);
  expect(decode(Buffer.from("\ufeffhttps://a.test/\r\n"))).toEqual(seed);
  expect(decode(Buffer.from('{"url": "https://a.test/", "depth": 2, "mine": 1}'))).toEqual({ ...seed, depth: 2 });
  expect(() => decode(Buffer.from('{"url": "https://a.test/", "depth": -1}'))).toThrow(/depth is wrong/);
});
