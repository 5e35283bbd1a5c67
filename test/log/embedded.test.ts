import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { EmbeddedLog } from "../../connectors/log/embedded/embedded-log.ts";
import { scratch } from "../support/scratch.ts";
import { logContract, message, readAll } from "./contract.ts";

logContract(() => {
  const file = join(scratch(), "log.db");
  return () => new EmbeddedLog(file);
});

test("only one connection may run the processors, until it closes", async () => {
  const file = join(scratch(), "log.db");
  const [first, second] = [new EmbeddedLog(file), new EmbeddedLog(file)];
  expect([first.tryLock(), second.tryLock()]).toEqual([true, false]);
  await first.close();
  expect(second.tryLock()).toBe(true);
  await second.close();
});

test("a short-retention topic drops what is committed, and its offsets go on from there", async () => {
  const log = new EmbeddedLog(join(scratch(), "log.db"));
  await log.createTopics([{ name: "leases", partitions: 1, forever: false }]);
  await log.append(["a", "b"].map((text) => message("leases", "k", text)));
  await (await log.member("g", ["leases"]).join()).commit([
    { topic: "leases", partition: 0, offset: 2, generation: 0 },
  ]);
  await log.append([message("leases", "k", "c")]);
  expect(await readAll(log, "leases")).toEqual([{ partition: 0, offset: 2, text: "c" }]);
  await log.close();
});

test("a log of a newer format is refused", async () => {
  const file = join(scratch(), "log.db");
  await new EmbeddedLog(file).close();
  const database = new Sqlite(file);
  database.pragma("user_version = 99");
  database.close();
  expect(() => new EmbeddedLog(file)).toThrow(/format 99.*Upgrade/);
});
