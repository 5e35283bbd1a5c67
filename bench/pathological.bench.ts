// npx vitest bench --run --project alone
// Each shape at an eighth of its size and whole: linear work then takes 8 times as long, and quadratic work 64 times.
// The classes of one element seem quadratic and are not: only the smaller set fits in the miner's memory of names.
import { bench, describe } from "vitest";
import { mineShape, SHAPES } from "../test/miner/pathological.ts";

describe.each(Object.keys(SHAPES))("%s", (name) => {
  const [size, build] = SHAPES[name];
  for (const count of [size / 8, size]) {
    const html = build(count);
    bench(`${count}`, async () => void (await mineShape(html)), {
      iterations: 2,
      time: 0,
      warmupIterations: 1,
      warmupTime: 0,
    });
  }
});
