import fc from "fast-check";
import { expect, test } from "vitest";
import { sinceOf } from "../../cli/input/time.ts";
import { Replay } from "../../runtime/state/replay.ts";

const PLACE = { topic: "pages", partition: 0 };
const OFFSETS = [...Array(12).keys()];
const subjectAt = (offset) => ({ site: offset % 2 ? "odd" : "even", fetchedAt: offset });

const steps = fc.record({
  site: fc.constantFrom(null, "odd", "even"),
  since: fc.option(fc.nat(12)),
  only: fc.option(fc.subarray(OFFSETS)),
  done: fc.nat(12),
  isOvertaken: fc.boolean(),
});

test("however replays of parts interrupt one another, each takes its part and all that was owed, and skips nothing else", () => {
  const property = fc.property(fc.array(steps, { maxLength: 5 }), (chain) => {
    let [replay, owed] = [Replay.NONE, OFFSETS];
    for (const { site, since, only, done, isOvertaken } of chain) {
      const after = isOvertaken ? -1 : replay.generation;
      const part = { site, since, only: only && { "pages/0": only }, after, done: { "pages/0": done } };
      replay = new Replay(replay.generation + 1, { processor: "miner", reached: {}, part }, replay);
      const chosen = only ?? OFFSETS.filter((at) => (site ?? subjectAt(at).site) === subjectAt(at).site && at >= since);
      owed = OFFSETS.filter((at) => chosen.includes(at) || (owed.includes(at) && (isOvertaken || at >= done)));
      expect(OFFSETS.filter((at) => replay.takes(PLACE, at, subjectAt(at)))).toEqual(owed);
      for (const at of OFFSETS)
        expect(replay.skipTo(PLACE, at)).toBeLessThanOrEqual(owed.find((next) => next >= at) ?? 12);
      expect(replay.wholeGeneration).toBe(0);
    }
  });
  fc.assert(property, { seed: 1 });
});

test("a replay of dead letters jumps from one to the next", () => {
  const part = { site: null, since: null, only: { "pages/0": [40, 9000] }, after: 0, done: { "pages/0": 10_000 } };
  const replay = new Replay(1, { processor: "miner", reached: {}, part }, Replay.NONE);
  expect([0, 41, 9001].map((at) => replay.skipTo(PLACE, at))).toEqual([40, 9000, 10_000]);
});

test("--since takes a date, a time or an age, and refuses what is neither", () => {
  const now = Date.UTC(2027, 0, 31, 12);
  const same = ["2027-01-31", "2027-01-31 00:00", "2027-01-31T02:00:00.000+02:00", "12h", "720m", "0.5 days"];
  expect(new Set(same.map((text) => sinceOf(text, now)))).toEqual(new Set([Date.UTC(2027, 0, 31)]));
  for (const text of ["2027-02-30", "2027-13-01", "01/02/2027", "7", ""])
    expect(() => sinceOf(text, now)).toThrow(/--since is/);
});
