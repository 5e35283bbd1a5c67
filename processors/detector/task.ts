// Face detection on a worker thread. YuNet runs on a downscaled working copy of each image. Its boxes are scaled back,
// filtered by the face settings, and cropped from the full image if crops are on.
import pLimit from "p-limit";
import { decode, encodeRegion, measure, workingCopy } from "../../connectors/images/codec.ts";
import { type Pixels, type Size, WORKING_SIDE } from "../../connectors/images/pixels.ts";
import type { Device } from "../../connectors/models/devices.ts";
import { inBatches, infer } from "../../connectors/models/session.ts";
import type { Face } from "../../schemas/records/images.ts";
import { cropRegion, type FaceRules, isWanted, toFace } from "./faces.ts";
import type { FaceModel } from "./model.ts";
import { fromOutputs, padded, type RawDetection, toInput } from "./yunet.ts";

/** Shared by a thread's tasks, one at a time. Allocating megabytes per image would keep the garbage collector busy. */
const inputBuffer = new Float32Array(3 * WORKING_SIDE ** 2);
const exclusive = pLimit(1);

/** An image's upright size, with its working copy if that is already decoded. */
export interface DetectInput extends Size {
  pixels?: Pixels | undefined;
  /** May be empty where there is a working copy and no crop is wanted. */
  bytes: Uint8Array;
}

export interface DetectJob {
  images: DetectInput[];
  model: FaceModel;
  device: Device;
  rules: FaceRules;
}

export interface DetectedFace {
  face: Face;
  /** A JPEG, when crops are on. */
  crop: Uint8Array | null;
}

export async function detect(job: DetectJob): Promise<DetectedFace[][]> {
  const copies = await Promise.all(job.images.map((image) => image.pixels ?? workingCopy(image.bytes)));
  const detections = await runModel(copies, job);
  const results: DetectedFace[][] = [];
  for (const [at, image] of job.images.entries()) {
    const faces = (detections[at] ?? []).map((detection) => toFace(detection, copies[at] as Pixels, image));
    const wanted = faces.filter((face) => isWanted(face, job.rules));
    results.push(await withCrops(wanted, image, job.rules));
  }
  return results;
}

function runModel(copies: Pixels[], { model, device, rules }: DetectJob): Promise<RawDetection[][]> {
  const canvasOf = (copy: Size): Size => (model.fixedShape ? { width: 640, height: 640 } : padded(copy));
  const shapeOf = (copy: Size): string => Object.values(canvasOf(copy)).join("x");
  // On a CPU a batch gains nothing, and one image at a time stays in its caches.
  const size = model.fixedShape || device === "cpu" ? 1 : copies.length;
  return inBatches(copies, { shapeOf, size }, async (batch) => {
    const canvas = canvasOf(batch[0] as Pixels);
    const outputs = await exclusive(() => infer(model.path, device, { input: toInput(batch, canvas, inputBuffer) }));
    return batch.map((_, row) => fromOutputs(outputs, row, canvas, rules.minFaceScore));
  });
}

async function withCrops(faces: Face[], image: DetectInput, rules: FaceRules): Promise<DetectedFace[]> {
  const whole =
    rules.faceCrops && faces.length > 0 ? await decode(image.bytes, image, await measure(image.bytes)) : null;
  const cropOf = (face: Face): Promise<Buffer> | null =>
    whole && encodeRegion(whole, cropRegion(face, rules.faceCropMargin, whole));
  return Promise.all(faces.map(async (face) => ({ face, crop: await cropOf(face) })));
}
