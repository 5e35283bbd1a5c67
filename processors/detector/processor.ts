// Finds the faces in each original image, in micro-batches. Without its model it marks them as not examined.
import { getContent, putContent } from "../../connectors/blobs/blobs.ts";
import { chooseDevices } from "../../connectors/models/devices.ts";
import { loadOnce } from "../../connectors/models/store.ts";
import type { Processor } from "../../runtime/processor.ts";
import { task } from "../../runtime/threads/task.ts";
import { UserError } from "../../schemas/errors.ts";
import type { Face, UniqueImage } from "../../schemas/records/images.ts";
import { implement } from "../implement.ts";
import { type FaceModel, obtainFaceModel } from "./model.ts";
import type { DetectedFace, detect } from "./task.ts";

export const DETECT = task<typeof detect>(import.meta.url, "detect");

export const DETECTOR = implement({
  tasks: { detect: DETECT },
  create(services): Processor<"unique-images", "detections"> {
    const { settings, blobs, decodedImages, detect, cache, threads, count, warn } = services;
    const onDevice = chooseDevices({ wanted: () => settings().device, count, warn });
    const getModel = loadOnce(
      (stopping) => obtainFaceModel({ folder: settings().models, cache, env: process.env }, stopping),
      (cause) => warn(`Images are not examined for faces: ${cause}`),
    );

    async function storeCrop({ face, crop }: DetectedFace): Promise<Face> {
      return { ...face, crop: crop && (await putContent(blobs, Buffer.from(crop))) };
    }

    async function facesIn(batch: UniqueImage[], model: FaceModel): Promise<Face[][]> {
      // Only these go to the thread: the rest of the settings can hold a blocklist of a million lines.
      const { minFaceScore, minFaceSide, maxFaceYaw, maxFacePitch, faceCrops, faceCropMargin } = settings();
      const rules = { minFaceScore, minFaceSide, maxFaceYaw, maxFacePitch, faceCrops, faceCropMargin };
      const copies = batch.map(({ sha256 }) => decodedImages.take(sha256));
      try {
        const images = await Promise.all(
          batch.map(async ({ sha256, width, height }, at) => {
            const pixels = copies[at];
            const bytes = pixels && !rules.faceCrops ? new Uint8Array() : await getContent(blobs, sha256);
            return { width, height, pixels, bytes };
          }),
        );
        const results = await onDevice((device) => detect({ images, model, device, rules }));
        return await Promise.all(results.map((found) => Promise.all(found.map(storeCrop))));
      } finally {
        for (const copy of copies) if (copy) decodedImages.release(copy.data.buffer);
      }
    }

    return {
      // A batch for each thread, and one more whose bytes are being read.
      concurrency: threads + 1,
      batch: { size: 8, waitMs: 25 },
      async process(deliveries, stopping) {
        const model = await getModel(stopping);
        const images = deliveries.map(({ value }) => value);
        const faces = model instanceof UserError ? [] : await facesIn(images, model);
        const unexamined = model instanceof UserError ? model.message : null;
        return {
          detections: deliveries.map(({ value: { site, url, fetchedAt, sha256 }, generation }, at) => ({
            site,
            url,
            fetchedAt,
            sha256,
            faces: faces[at] ?? null,
            unexamined,
            generation,
          })),
        };
      },
    };
  },
});
