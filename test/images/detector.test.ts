import { copyFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import sharp from "sharp";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { getContent, putContent } from "../../connectors/blobs/blobs.ts";
import { folderBlobs } from "../../connectors/blobs/folder.ts";
import { decode, workingCopy } from "../../connectors/images/codec.ts";
import { DecodedImageCache } from "../../connectors/images/decoded-cache.ts";
import { infer } from "../../connectors/models/session.ts";
import { poseOf } from "../../processors/detector/faces.ts";
import { DETECTOR } from "../../processors/detector/processor.ts";
import { detect } from "../../processors/detector/task.ts";
import { fromOutputs, overlap, toInput } from "../../processors/detector/yunet.ts";
import { sha256 } from "../../schemas/ids.ts";
import { DEFAULT_SETTINGS } from "../../schemas/settings/index.ts";
import { scratch } from "../support/scratch.ts";
import { needShared, shared } from "../support/shared.ts";
import { startSite } from "../support/site.ts";
import { photoBytes } from "./photos.ts";
import { picture } from "./pictures.ts";

const astronaut = () => photoBytes("skimage/astronaut.png");

function testDetector(settings = {}, parts = {}) {
  const [blobs, decodedImages, count, warn] = [folderBlobs(scratch()), new DecodedImageCache(), vi.fn(), vi.fn()];
  const all = { ...DEFAULT_SETTINGS, models: shared("models"), device: "cpu", ...settings };
  const needs = { settings: () => all, blobs, decodedImages, detect, cache: scratch(), threads: 1, count, warn };
  const detector = DETECTOR.create({ ...needs, ...parts });
  async function examine(...files) {
    const deliveries = files.map(async (bytes) => {
      const size = (await sharp(bytes).metadata()).autoOrient;
      return { generation: 7, value: { ...size, sha256: await putContent(blobs, bytes) } };
    });
    return (await detector.process(await Promise.all(deliveries), new AbortController().signal)).detections;
  }
  return { examine, blobs, decodedImages, count, warn };
}

const facesIn = async (bytes, settings) => (await testDetector(settings).examine(bytes))[0].faces;

describe("faces", () => {
  test("each image of a mixed batch gets its own faces, in upright pixels of the whole image", async (context) => {
    needShared(context);
    const large = await sharp(astronaut()).resize(1536).jpeg().toBuffer();
    const files = [astronaut(), await picture(1), photoBytes("variants/orientation-6.jpg"), large];
    const [plain, none, turned, enlarged] = (await testDetector().examine(...files)).map(({ faces }) => faces);
    expect([plain.length, none.length]).toEqual([1, 0]);
    expect(overlap(plain[0], turned[0])).toBeGreaterThan(0.9);
    const tripled = Object.fromEntries(["x", "y", "width", "height"].map((name) => [name, plain[0][name] * 3]));
    expect(overlap(tripled, enlarged[0])).toBeGreaterThan(0.8);
    expect(plain[0]).toMatchObject({ crop: null, landmarks: { length: 5 } });
  });

  test("a copy that the downloader hands over gives the same faces as the stored file, and is used once", async (context) => {
    needShared(context);
    const { examine, decodedImages } = testDetector();
    const bytes = photoBytes("variants/cmyk.jpg");
    decodedImages.put(sha256(bytes), await workingCopy(bytes));
    const handed = await examine(bytes);
    expect(decodedImages.take(sha256(bytes))).toBeUndefined();
    expect(handed[0].faces).toHaveLength(1);
    expect(await examine(bytes)).toEqual(handed);
  });

  test("the handover lends only so many slots, and has one again when its copy is replaced", () => {
    const decodedImages = new DecodedImageCache();
    const slots = Array.from({ length: 100 }, () => decodedImages.acquire()).filter(Boolean);
    expect(slots).toHaveLength(80);
    for (const slot of slots.slice(0, 2))
      decodedImages.put("a", { width: 1, height: 1, data: new Uint8Array(slot, 0, 3) });
    expect(decodedImages.take("a").data.buffer).toBe(slots[1]);
    expect(decodedImages.acquire()).toBe(slots[0]);
    expect(decodedImages.acquire()).toBeNull();
  });

  test("a batch of several, as a GPU gets it, gives what single images give", async (context) => {
    needShared(context);
    const canvas = { width: 256, height: 256 };
    const files = [await picture(1), astronaut(), await sharp(astronaut()).flop().toBuffer()];
    const copies = await Promise.all(files.map((bytes) => decode(bytes, { width: 250, height: 240 })));
    const run = async (batch) => {
      const outputs = await infer(shared("models/yunet_s_dynamic.onnx"), "cpu", { input: toInput(batch, canvas) });
      return batch.map((_, row) => fromOutputs(outputs, row, canvas, 0.6).map(({ x }) => Math.round(x)));
    };
    const together = await run(copies);
    expect(together).toEqual((await Promise.all(copies.map((copy) => run([copy])))).flat());
    expect(together.map((faces) => faces.length)).toEqual([0, 1, 1]);
  });

  test("the least score, the least size and the pose each leave a face out", async (context) => {
    needShared(context);
    const [{ score, width, yaw, pitch }] = await facesIn(astronaut());
    const limits = {
      minFaceScore: score + 0.01,
      minFaceSide: width + 1,
      maxFaceYaw: Math.abs(yaw) - 0.1,
      maxFacePitch: Math.abs(pitch) - 0.1,
    };
    for (const [name, limit] of Object.entries(limits))
      expect(await facesIn(astronaut(), { [name]: limit })).toEqual([]);
    expect(await facesIn(astronaut(), { maxFaceYaw: 20, maxFacePitch: 20 })).toHaveLength(1);
  });

  test("a crop has its margin, and stops at the edge of the image", async (context) => {
    needShared(context);
    const { examine, blobs } = testDetector({ faceCrops: true, faceCropMargin: 1 });
    const [{ crop, y, width, height }] = (await examine(astronaut()))[0].faces;
    const stored = await sharp(await getContent(blobs, crop)).metadata();
    expect(y).toBeLessThan(height);
    expect(Math.abs(stored.width - 3 * width)).toBeLessThan(2);
    expect(Math.abs(stored.height - (y + 2 * height))).toBeLessThan(2);
  });

  test("the pose of a model head is recovered, however it leans", () => {
    const head = [
      [-1, 0, 0],
      [1, 0, 0],
      [0, 1.25, 1],
      [-0.8, 2.23, 0],
      [0.8, 2.23, 0],
    ];
    const turn = (a, b, degrees) => {
      const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
      return [a * cos + b * sin, b * cos - a * sin];
    };
    const angle = fc.integer({ min: -60, max: 60 });
    const property = fc.property(angle, angle, (degrees, lean) => {
      const turned = poseOf(head.map(([x, y, z]) => turn(turn(x, z, degrees)[0], y, lean)));
      const tilted = poseOf(head.map(([x, y, z]) => turn(x, turn(y, z, -degrees)[0], lean)));
      expect(Math.abs(turned.yaw - degrees) + Math.abs(turned.pitch)).toBeLessThan(1);
      expect(Math.abs(tilted.pitch - degrees) + Math.abs(tilted.yaw)).toBeLessThan(1);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("models and devices", () => {
  test("OpenCV's fixed-shape file finds the same face", async (context) => {
    needShared(context);
    const [models, name] = [scratch(), "face_detection_yunet_2023mar.onnx"];
    copyFileSync(shared(`models/${name}`), join(models, name));
    const [fixed] = await facesIn(astronaut(), { models });
    expect(overlap(fixed, (await facesIn(astronaut()))[0])).toBeGreaterThan(0.95);
  });

  test("with no model to be had, images pass unexamined after one try and one warning", async () => {
    const hub = await startSite();
    vi.stubEnv("HF_ENDPOINT", hub.origin);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { examine, warn } = testDetector({ models: null });
    for (const seed of [1, 2]) {
      const unexamined = expect.stringMatching(/answered 404.*--models/);
      expect(await examine(await picture(seed))).toMatchObject([{ faces: null, unexamined, generation: 7 }]);
    }
    expect(hub.paths()).toEqual(["/opencv/face_detection_yunet/resolve/main/face_detection_yunet_2023mar.onnx"]);
    expect(warn).toHaveBeenCalledOnce();
  });

  test("asked for CUDA, it finds the face with a GPU or without, and counts which ran", async (context) => {
    needShared(context);
    const { examine, count, warn } = testDetector({ device: "cuda" });
    const [{ faces }] = await examine(astronaut());
    expect(overlap(faces[0], (await facesIn(astronaut()))[0])).toBeGreaterThan(0.99);
    expect(count).toHaveBeenCalledWith("batches", warn.mock.calls.length > 0 ? "cpu" : "cuda");
  });
});
