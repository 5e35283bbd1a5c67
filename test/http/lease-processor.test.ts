import { expect, test } from "vitest";
import { leaseProcessor } from "../../fetching/lease-processor.ts";
import { SOON, untilAborted } from "../runtime/echo.ts";
import { testRuntime } from "../support/runtime.ts";
import { lease } from "./leases.ts";

const STAGE = { name: "fetcher", inputs: ["page-requests"], outputs: ["rejections", "crawl-events"] };
const FLAGS = { guessed: false, revisit: false, retried: false, version: null, render: false };

async function runtimeWithLeases(...paths) {
  const runtime = await testRuntime();
  await runtime.topics.append({ "page-requests": paths.map((path) => lease(`http://a.test/${path}`, FLAGS)) });
  return runtime;
}

const outcomes = async (runtime) => (await runtime.read("crawl-events")).map(({ outcome }) => outcome);

test("a lease is committed on receipt, and a failure does not ask the site again", async () => {
  const runtime = await runtimeWithLeases("slow", "broken");
  const asked = [];
  const serve = ({ url }, stopping) => {
    asked.push(url);
    return url.endsWith("slow") ? untilAborted(stopping) : Promise.reject(new Error("bug"));
  };
  runtime.start(STAGE, leaseProcessor({ minEpoch: 0 }, 4, serve));
  await expect.poll(() => runtime.committed(STAGE), SOON).toBe(2);
  await expect.poll(() => outcomes(runtime), SOON).toMatchObject([{ result: "failed", reason: "dead-letter" }]);
  expect(await runtime.read("dead-letters")).toHaveLength(1);
  expect(asked).toEqual(["http://a.test/slow", "http://a.test/broken"]);
});

test("a lease for an erased URL is never served, and gets a final outcome and no rejection", async () => {
  const runtime = await runtimeWithLeases("erased");
  const { erasures } = runtime.topics;
  erasures.marks.add(erasures.urlMark("http://a.test/erased"));
  runtime.start(STAGE, leaseProcessor({ minEpoch: 0 }, 4, expect.unreachable));
  const final = { result: "rejected", reason: "forgotten", sentAt: null };
  await expect.poll(() => outcomes(runtime), SOON).toMatchObject([final]);
  expect(await runtime.read("rejections")).toEqual([]);
});

test("the next owner hands back the leases that were left open, and serves the later ones", async () => {
  const served = [];
  const processor = leaseProcessor({ minEpoch: 0 }, 4, async ({ url }) => served.push(url) && {});
  const partition = { topic: "page-requests", partition: 0 };
  expect(processor.delivery.track(partition, { ...partition, offset: 5, open: 3 }).start).toBe(3);
  const deliver = (offset) =>
    processor.process(
      [{ ...partition, offset, value: lease(`http://a.test/${offset}`) }],
      new AbortController().signal,
    );
  expect((await deliver(4))["crawl-events"]).toMatchObject([{ outcome: { result: "offline" } }]);
  expect(await deliver(5)).toEqual({});
  expect(served).toEqual(["http://a.test/5"]);
});
