import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ViewRegistry } from "../../runtime/state/view-registry.ts";
import { testRuntime } from "../support/runtime.ts";
import { scratch } from "../support/scratch.ts";
import { seeds } from "./echo.ts";

const names = (changes = {}) => ({
  name: "names",
  version: 1,
  topics: ["seeds"],
  tables: "CREATE TABLE names (name TEXT)",
  open(database) {
    const state = {
      folds: 0,
      fold({ value }) {
        if (value.url === "bug") throw new TypeError("a slip");
        state.folds++;
        database.prepare("INSERT INTO names VALUES (?)").run(value.url);
      },
      all: () => database.prepare("SELECT name FROM names").pluck().all(),
    };
    return state;
  },
  ...changes,
});

async function open(runtime, folder, definition = names()) {
  const views = new ViewRegistry(runtime.topics, runtime.logger, folder, "project");
  onTestFinished(() => views.close());
  return views.open(definition);
}

async function caughtUp(...given) {
  const view = await open(...given);
  await view.catchUp();
  return view;
}

async function withCache(...first) {
  const [folder, runtime] = [scratch(), await testRuntime()];
  await runtime.topics.append(seeds(...first));
  (await caughtUp(runtime, folder)).close();
  return { runtime, folder };
}

test("a cache is taken up where it stopped", async () => {
  const { runtime, folder } = await withCache("a", "b");
  await runtime.topics.append(seeds("c"));
  const { state } = await caughtUp(runtime, folder);
  expect([state.all(), state.folds]).toEqual([["a", "b", "c"], 1]);
});

test("two users of one cache fold each record once between them", async () => {
  const { runtime, folder } = await withCache();
  const [first, second] = [await open(runtime, folder), await open(runtime, folder)];
  await runtime.topics.append(seeds(...Array.from({ length: 2500 }, (_, at) => `${at}`)));
  await Promise.all([first.catchUp(), second.catchUp()]);
  expect([first.state.all().length, first.state.folds + second.state.folds]).toEqual([2500, 2500]);
});

test("another version of a view folds afresh and removes the old cache", async () => {
  const { runtime, folder } = await withCache("a");
  expect((await caughtUp(runtime, folder, names({ version: 2 }))).state.folds).toBe(1);
  expect(readdirSync(folder).filter((file) => !file.includes(".v2."))).toEqual([]);
});

test("a damaged cache is built again", async () => {
  const { runtime, folder } = await withCache("a");
  for (const file of readdirSync(folder)) writeFileSync(join(folder, file), "not a database at all".repeat(100));
  expect((await caughtUp(runtime, folder)).state.all()).toEqual(["a"]);
});

test("a cache that is ahead of its log is built again", async () => {
  const { folder } = await withCache("a", "lost");
  const shorter = await testRuntime();
  await shorter.topics.append(seeds("a"));
  expect((await caughtUp(shorter, folder)).state.all()).toEqual(["a"]);
});

test("a record that cannot be decoded is named and passed over", async () => {
  const { runtime, folder } = await withCache("a");
  await runtime.topics.log.append([{ topic: "test.seeds", key: "k", value: Buffer.from([0xc3, 1, 2]) }]);
  await runtime.topics.append(seeds("b"));
  expect((await caughtUp(runtime, folder)).state.all()).toEqual(["a", "b"]);
  expect(runtime.logged).toEqual([expect.stringContaining("test.seeds/0@1")]);
});

test("a fold that fails stops the view, and leaves nothing half folded", async () => {
  const { runtime, folder } = await withCache("a");
  await runtime.topics.append(seeds("b", "bug"));
  const view = await open(runtime, folder);
  await expect(view.catchUp()).rejects.toThrow(/test.seeds\/0@2: a slip/);
  expect([view.state.all(), view.next({ topic: "seeds", partition: 0 })]).toEqual([["a"], 1]);
});
