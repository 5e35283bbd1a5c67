import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { chooseDevices } from "../../connectors/models/devices.ts";
import { inBatches } from "../../connectors/models/session.ts";
import { obtain } from "../../connectors/models/store.ts";
import { UserError } from "../../schemas/errors.ts";
import { sha256 } from "../../schemas/ids.ts";
import { scratch } from "../support/scratch.ts";
import { reply, startSite } from "../support/site.ts";

describe("getting a model", () => {
  const file = { repository: "maker/net", path: "onnx/net.onnx", sha256: sha256("weights") };

  async function hubWith(handler) {
    const redirect = reply(302, { location: "/cdn" });
    const hub = await startSite({ "/maker/net/resolve/main/onnx/net.onnx": redirect, "/cdn": handler });
    return { hub, source: { folder: null, cache: scratch(), env: { HF_ENDPOINT: `${hub.origin}/` } } };
  }

  test("it is downloaded once, and again if the cached copy is damaged", async () => {
    const { hub, source } = await hubWith("weights");
    const path = await obtain(file, source);
    await obtain(file, source);
    expect(hub.log).toHaveLength(2);
    writeFileSync(path, "weigh");
    expect(readFileSync(await obtain(file, source), "utf8")).toBe("weights");
  });

  test.each([
    ["other bytes", "tampered", /not the pinned/],
    ["a refusal", reply(403), /answered 403/],
    ["a broken connection", (request, response) => response.write("wei", () => request.destroy()), /closed/],
  ])("%s gives a clear error and leaves no file", async (_, handler, message) => {
    const { source } = await hubWith(handler);
    const error = await obtain(file, source).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UserError);
    expect(error.message).toMatch(message);
    expect(readdirSync(join(source.cache, "models/maker/net/onnx"))).toEqual([]);
  });

  test("with a folder nothing is downloaded, and a missing or wrong file is named", async () => {
    const { hub, source } = await hubWith("weights");
    const folder = scratch();
    const get = () => obtain(file, { ...source, folder });
    await expect(get()).rejects.toThrow(/holds no maker\/net\/onnx\/net.onnx/);
    writeFileSync(join(folder, "net.onnx"), "other");
    await expect(get()).rejects.toThrow(/its sha256 should be/);
    writeFileSync(join(folder, "net.onnx"), "weights");
    expect(await get()).toBe(join(folder, "net.onnx"));
    expect(hub.log).toEqual([]);
  });
});

describe("the GPU's circuit breaker", () => {
  function machine(wanted) {
    const state = { now: 0, broken: false, tries: 0, count: vi.fn(), warn: vi.fn() };
    const onDevice = chooseDevices({ ...state, wanted: () => wanted, now: () => state.now });
    const run = () =>
      onDevice(async (device) => {
        if (device === "cuda" && ++state.tries && state.broken) throw new Error("out of memory");
        return device;
      });
    return { state, run, onDevice };
  }

  test("a failed batch is redone on the CPU, and the GPU is tried again after a rest that doubles", async () => {
    const { state, run } = machine("auto");
    expect(await run()).toBe("cuda");
    state.broken = true;
    expect([await run(), await run(), state.tries]).toEqual(["cpu", "cpu", 2]);
    expect(state.warn.mock.calls).toEqual([[expect.stringContaining("out of memory")]]);
    expect(state.count.mock.calls.map((call) => call.join(" "))).toEqual([
      "batches cuda",
      "batches cpu",
      "device-failures cuda",
      "batches cpu",
    ]);
    state.now = 30_000;
    expect([await run(), state.tries]).toEqual(["cpu", 3]);
    Object.assign(state, { broken: false, now: 89_000 });
    expect(await run()).toBe("cpu");
    state.now = 90_000;
    expect(await run()).toBe("cuda");
  });

  test("on a machine with no GPU, auto tries once and says nothing", async () => {
    const { state, run } = machine("auto");
    state.broken = true;
    await run();
    state.now = 1e12;
    expect([await run(), state.tries, state.warn.mock.calls]).toEqual(["cpu", 1, []]);
  });

  test("bad input is not blamed on the GPU", async () => {
    const { run, onDevice } = machine("cuda");
    await expect(onDevice(() => Promise.reject(new Error("corrupt")))).rejects.toThrow("corrupt");
    expect(await run()).toBe("cuda");
  });

  test.each([
    ["cuda", 2],
    ["cpu", 6],
  ])("of six batches at once, %s has %i in flight", async (wanted, most) => {
    const { onDevice } = machine(wanted);
    let inFlight = 0;
    const batch = async () => {
      const seen = ++inFlight;
      await setTimeout(5);
      inFlight--;
      return seen;
    };
    expect(Math.max(...(await Promise.all(Array.from({ length: 6 }, () => onDevice(batch)))))).toBe(most);
  });
});

test("batches hold one shape and no more than their size, and results keep the order of the items", async () => {
  const property = fc.asyncProperty(fc.array(fc.nat(50)), fc.integer({ min: 1, max: 5 }), async (items, size) => {
    const results = await inBatches(items, { shapeOf: (item) => item % 3, size }, async (batch) => {
      expect(batch.length).toBeLessThanOrEqual(size);
      expect(new Set(batch.map((item) => item % 3)).size).toBe(1);
      return batch.map(String);
    });
    expect(results).toEqual(items.map(String));
  });
  await fc.assert(property, { seed: 1 });
});
