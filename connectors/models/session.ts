import ort, { type InferenceSession } from "onnxruntime-node";
import type { Device } from "./devices.ts";

/** Inference, on onnxruntime. Import it only from worker tasks: `run` blocks its thread. */

export interface Input {
  data: Float32Array | BigInt64Array;
  shape: number[];
}

export interface Output {
  data: Float32Array;
  shape: readonly number[];
}

// Failures are thrown, so the library's own lines on stderr would only repeat them.
ort.env.logLevel = "fatal";

const sessions = new Map<string, Promise<InferenceSession>>();

function load(path: string, device: Device): Promise<InferenceSession> {
  // The pool has a thread for each core, and the library's own threads would compete with them.
  const threads = { intraOpNumThreads: 1, interOpNumThreads: 1 };
  return ort.InferenceSession.create(path, { executionProviders: [device], logSeverityLevel: 4, ...threads });
}

/** Runs a model, which this thread loads once per device. Inputs that the model does not take are left out. */
export async function infer(path: string, device: Device, inputs: Record<string, Input>): Promise<Map<string, Output>> {
  const key = `${device} ${path}`;
  const loading = sessions.get(key) ?? load(path, device);
  sessions.set(key, loading);
  try {
    const session = await loading;
    const feeds = Object.entries(inputs)
      .filter(([name]) => session.inputNames.includes(name))
      .map(([name, { data, shape }]) => [name, new ort.Tensor(data, shape)]);
    const outputs = Object.entries(await session.run(Object.fromEntries(feeds)));
    return new Map(outputs.map(([name, { data, dims }]) => [name, { data: data as Float32Array, shape: dims }]));
  } catch (error) {
    // A session may be unusable after a fault of the device, so the next batch loads another.
    sessions.delete(key);
    throw error;
  }
}

/**
 * Runs items in batches of one shape and at most `size`, one batch at a time, and returns the results in item order.
 * Padding mixed shapes to the largest would waste much of the work.
 */
export async function inBatches<Item, Result>(
  items: Item[],
  { shapeOf, size }: { shapeOf: (item: Item) => string | number; size: number },
  run: (batch: Item[]) => Promise<Result[]>,
): Promise<Result[]> {
  const groups = new Map<string | number, number[]>();
  items.forEach((item, at) => {
    const shape = shapeOf(item);
    groups.set(shape, [...(groups.get(shape) ?? []), at]);
  });
  const results = new Array<Result>(items.length);
  for (const group of groups.values()) {
    for (let start = 0; start < group.length; start += size) {
      const indexes = group.slice(start, start + size);
      const batch = await run(indexes.map((at) => items[at] as Item));
      for (const [row, at] of indexes.entries()) results[at] = batch[row] as Result;
    }
  }
  return results;
}
