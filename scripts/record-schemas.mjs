// Adds each topic's current schema to schemas/shipped.json, so that every later gleaner can read what this one writes.
import { readFileSync, writeFileSync } from "node:fs";
import { compile, fingerprintOf } from "../dist/schemas/codec.js";
import { TOPICS } from "../dist/schemas/topics.js";

const file = new URL("../schemas/shipped.json", import.meta.url);
const shipped = JSON.parse(readFileSync(file, "utf8"));
for (const [name, { schema }] of Object.entries(TOPICS)) {
  shipped[name] = { ...shipped[name], [fingerprintOf(compile(schema.json))]: schema.json };
}
const line = ([fingerprint, schema]) => `    "${fingerprint}": ${JSON.stringify(schema)}`;
const topic = ([name, schemas]) => `  "${name}": {\n${Object.entries(schemas).map(line).join(",\n")}\n  }`;
writeFileSync(file, `{\n${Object.entries(shipped).map(topic).join(",\n")}\n}\n`);
