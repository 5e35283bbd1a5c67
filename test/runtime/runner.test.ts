import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ContiguousOffsets } from "../../runtime/consumer/offsets.ts";
import { measureLag } from "../../runtime/flow/lag.ts";
import { Outage, UserError } from "../../schemas/errors.ts";
import { crawlEvent } from "../../schemas/records/crawl.ts";
import { settingsChange } from "../../schemas/records/settings.ts";
import { testRuntime } from "../support/runtime.ts";
import { ECHO, echo, echoed, SOON, seeds, untilAborted } from "./echo.ts";

async function runtimeWith(...names) {
  const runtime = await testRuntime();
  await runtime.topics.append(seeds(...names));
  return runtime;
}

const reaches = (runtime, offset) => expect.poll(() => runtime.committed(ECHO), SOON).toBe(offset);

test("the offset stops at an unfinished record, which is done again after a restart", async () => {
  const runtime = await runtimeWith("a", "b", "c");
  const first = runtime.start(
    ECHO,
    echo(([name], stopping) => name === "b" && untilAborted(stopping)),
  );
  await expect.poll(() => echoed(runtime), SOON).toEqual(["a", "c"]);
  await first.stop();
  expect(await runtime.committed(ECHO)).toBe(1);
  runtime.start(ECHO, echo());
  await reaches(runtime, 3);
  expect(await echoed(runtime)).toEqual(["a", "b", "c", "c"]);
  expect(await runtime.read("dead-letters")).toEqual([]);
});

test("in whatever order records finish, the offset is that of the first unfinished one", () => {
  const offsets = [0, 1, 2, 5, 6, 9];
  const property = fc.property(fc.shuffledSubarray(offsets), (finished) => {
    const progress = new ContiguousOffsets(0);
    progress.read(offsets, 11);
    for (const offset of finished) progress.finished(offset);
    expect(progress.toCommit().offset).toBe(offsets.find((offset) => !finished.includes(offset)) ?? 11);
  });
  fc.assert(property, { seed: 1 });
});

test("stopping lets the work in flight finish, and commits it", async () => {
  const runtime = await runtimeWith("a");
  let begun = false;
  const running = runtime.start(
    ECHO,
    echo(async (_, stopping) => {
      begun = true;
      await untilAborted(stopping).catch(() => sleep(50));
    }),
  );
  await expect.poll(() => begun, SOON).toBe(true);
  await running.stop();
  expect([await echoed(runtime), await runtime.committed(ECHO)]).toEqual([["a"], 1]);
});

test("one bad record in a batch becomes a dead letter, and the others go through", async () => {
  const runtime = await runtimeWith("a", "bad", "c");
  const picky = (names) => {
    if (names.includes("bad")) throw new TypeError("no good");
  };
  const abandon = ({ value }, { detail }) => ({ "crawl-events": [crawlEvent(`${value.url}: ${detail}`, {})] });
  runtime.start(ECHO, echo(picky, { batch: { size: 3, waitMs: 1000 }, abandon }));
  await reaches(runtime, 3);
  expect(await echoed(runtime)).toEqual(["a", "bad: no good", "c"]);
  expect(await runtime.read("dead-letters")).toMatchObject([{ processor: "echo", offset: 1, error: "no good" }]);
  expect(await runtime.metrics.registry.metrics()).toContain('errors_total{processor="echo",kind="dead-letter"} 1');
});

test("bytes that cannot be decoded become a dead letter that keeps them", async () => {
  const runtime = await testRuntime();
  await runtime.topics.log.append([{ topic: "test.seeds", key: "k", value: Buffer.from('{"url": ') }]);
  await runtime.topics.append(seeds("next"));
  runtime.start(ECHO, echo());
  await reaches(runtime, 2);
  expect(await echoed(runtime)).toEqual(["next"]);
  expect((await runtime.read("dead-letters"))[0].excerpt.toString()).toBe('{"url": ');
});

test("an output that does not fit its schema is a dead letter, with nothing half written", async () => {
  const runtime = await runtimeWith("a");
  const rejection = { kind: "seed", site: "", url: "a", reason: "bad-seed", detail: "", fetchedAt: 0, generation: 0 };
  runtime.start(ECHO, {
    concurrency: 1,
    process: async () => ({ rejections: [rejection], "crawl-events": [{ site: 5 }] }),
  });
  await reaches(runtime, 1);
  expect([await runtime.read("rejections"), (await runtime.read("dead-letters")).length]).toEqual([[], 1]);
});

test("an outage is waited out, reported once, and costs no record", async () => {
  const runtime = await runtimeWith("a", "b", "c");
  runtime.start(
    ECHO,
    echo(() => {
      if (runtime.logged.length === 0) throw new Outage("s3", "S3 at here", "refused");
    }),
  );
  await reaches(runtime, 3);
  expect(await echoed(runtime)).toEqual(["a", "b", "c"]);
  expect(runtime.logged).toEqual([
    expect.stringMatching(/S3 at here cannot be reached.*Waiting/),
    "S3 at here is back",
  ]);
});

test.each([
  ["a full disk", Object.assign(new Error("full"), { code: "ENOSPC" })],
  ["refused credentials", new UserError("refused")],
])("%s stops the processor and blames no record", async (_, error) => {
  const runtime = await runtimeWith("a");
  await expect(
    runtime.start(
      ECHO,
      echo(() => Promise.reject(error)),
    ).ended,
  ).rejects.toBe(error);
  expect([await runtime.committed(ECHO), await runtime.read("dead-letters")]).toEqual([0, []]);
});

test("batches are launched when full or after their wait, and never more than the concurrency at once", async () => {
  const runtime = await runtimeWith(..."abcdefghij");
  const sizes = [];
  let [inFlight, most] = [0, 0];
  const watch = async (names) => {
    sizes.push(names.length);
    most = Math.max(most, ++inFlight);
    await sleep(20);
    inFlight--;
  };
  runtime.start(ECHO, echo(watch, { concurrency: 2, batch: { size: 3, waitMs: 30 } }));
  await reaches(runtime, 10);
  expect([sizes, most]).toEqual([[3, 3, 3, 1], 2]);
});

test("a replay starts a running processor again, marks what it had done, and counts as lag until it is through", async () => {
  const runtime = await runtimeWith("a", "b");
  const seen = [];
  runtime.start(
    ECHO,
    echo((_, __, [{ value, generation, replayed }]) => seen.push([value.url, generation, replayed]), {
      concurrency: 1,
    }),
  );
  await reaches(runtime, 2);
  const replay = { processor: "echo", reached: { "seeds/0": 1 }, part: null };
  runtime.settings.fold({ value: settingsChange({ replay }), offset: 7 });
  const lag = async () => (await measureLag([ECHO], runtime)).lags[0].records;
  expect(await lag()).toBe(2);
  runtime.settingsChanged.notifyAll();
  await expect.poll(lag, SOON).toBe(0);
  expect(seen).toEqual([
    ["a", 0, false],
    ["b", 0, false],
    ["a", 7, true],
    ["b", 7, false],
  ]);
});
