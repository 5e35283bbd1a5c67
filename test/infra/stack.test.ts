import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readStack, startStack, stopStack } from "../../infra/stack/stack.ts";
import { scratch } from "../support/scratch.ts";

/** Options for a machine with an empty cache, whose only programs are these shell scripts. */
function machineWith(scripts) {
  const bin = scratch();
  for (const [name, script] of Object.entries(scripts)) {
    writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  return { folder: scratch(), cache: scratch(), log() {}, env: { PATH: bin } };
}

test("a folder that never had a stack has none to read or stop", async () => {
  const folder = join(scratch(), "absent");
  expect(readStack(folder)).toBeNull();
  expect(await stopStack(folder)).toEqual([]);
  expect(existsSync(folder)).toBe(false);
});

test("every missing prerequisite is named at once", async () => {
  const options = machineWith({});
  await expect(startStack(options)).rejects.toThrow(/Java 17.*\n.*apt install maven.*\n.*micromamba/);
  expect(readStack(options.folder)).toBeNull();
});

test("a Java that is too old is named with its version", async () => {
  const options = machineWith({ java: `echo 'openjdk version "1.8.0_402"' >&2`, mvn: "", conda: "" });
  await expect(startStack(options)).rejects.toThrow(/^Kafka needs Java 17 or later, and `java` is version 8\.[^\n]*$/);
});

test("a failed download is quoted, and leaves nothing in the cache and no stack", async () => {
  const options = machineWith({ conda: "echo no route to the channel; exit 1" });
  await expect(startStack({ ...options, only: ["s3"] })).rejects.toThrow(/download the S3 server.*\n.*no route/);
  expect(readdirSync(join(options.cache, "servers"))).toEqual([]);
  expect(readStack(options.folder)).toBeNull();
});

test("a pid that another program has reused is left alone", async () => {
  const folder = scratch();
  const other = spawn(process.execPath, ["-e", "setTimeout(() => {}, 60_000)"]);
  onTestFinished(() => void other.kill());
  mkdirSync(join(folder, "kafka"));
  writeFileSync(join(folder, "kafka", "server.pid"), `${other.pid}\n`);
  expect(await stopStack(folder)).toEqual([]);
  expect([other.exitCode, other.signalCode]).toEqual([null, null]);
});

test.each([
  ['{"format": 2}', "a newer gleaner"],
  ['{"secretAccessKey": hunter2', "it is damaged"],
])("a state file of %s is refused clearly", (text, message) => {
  const folder = scratch();
  writeFileSync(join(folder, "stack.json"), text);
  expect(() => readStack(folder)).toThrow(message);
});
