/** Inference, on onnxruntime. Import it only from worker tasks: `run` blocks its thread. */
import ort, { type InferenceSession } from "onnxruntime-node";
import type { Device } from "./devices.ts";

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
