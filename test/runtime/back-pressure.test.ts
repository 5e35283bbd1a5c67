import { expect, test } from "vitest";
import { Metrics } from "../../connectors/metrics.ts";
import { BackPressure } from "../../runtime/flow/back-pressure.ts";
import { requestPaths } from "../../topology/graph.ts";

const lagOn = (topic, records) => ({ processor: "any", topic, records });

function pressure() {
  const backPressure = new BackPressure(requestPaths(), new Metrics());
  const roomAt = (...lags) => {
    backPressure.update(backPressure.mark(), lags, 100);
    return [backPressure.room("page-requests"), backPressure.room("image-requests")];
  };
  return { backPressure, roomAt };
}

test("lag adds up along a request's path, and holds back that kind of request alone", () => {
  expect(pressure().roomAt(lagOn("images", 30), lagOn("unique-images", 50), lagOn("crawl-events", 999))).toEqual([
    100, 20,
  ]);
});

test("a valve shuts at the mark and stays shut until lag is down to half", () => {
  const { roomAt } = pressure();
  expect([99, 100, 51, 50, 99].map((lag) => roomAt(lagOn("pages", lag))[0])).toEqual([1, 0, 0, 50, 1]);
});

test("requests that a sweep may have missed use up room", async () => {
  const { backPressure } = pressure();
  const seen = backPressure.mark();
  await backPressure.spend({ "page-requests": Array(30) }, Promise.resolve());
  backPressure.update(seen, [], 100);
  expect(backPressure.room("page-requests")).toBe(70);
});
