/** @module-tag slow */
import { expect, test } from "vitest";
import { hammingDistance } from "../../processors/dedup/hamming.ts";
import { obtainFaceModel } from "../../processors/detector/model.ts";
import { detect } from "../../processors/detector/task.ts";
import { overlap } from "../../processors/detector/yunet.ts";
import { inspect } from "../../processors/downloader/task.ts";
import { DEFAULT_SETTINGS } from "../../schemas/settings/index.ts";
import { needShared, shared } from "../support/shared.ts";
import { ANY_SIZE, photos } from "./photos.ts";

test("97% of hashes equal Python's, 99% are within 2 bits, and every format and size is right", async (context) => {
  needShared(context);
  const distances = [];
  for (const { bytes, format, width, height, phash, phashOnWhite, file } of photos()) {
    const found = await inspect({ bytes, ...ANY_SIZE });
    expect(found, file).toMatchObject({ format, width, height });
    distances.push(hammingDistance(found.phash, phashOnWhite ?? phash));
  }
  const [exact, close] = [0, 2].map((most) => distances.filter((distance) => distance <= most).length);
  await context.annotate(`${exact} exact and ${close} within 2 bits, of ${distances.length}`);
  expect(exact / distances.length).toBeGreaterThanOrEqual(0.97);
  expect(close / distances.length).toBeGreaterThanOrEqual(0.99);
});

test("98% of OpenCV's confident faces are found, and few others", async (context) => {
  needShared(context);
  const model = await obtainFaceModel({ folder: shared("models") });
  const among = (faces) => (face) => faces.some((other) => overlap(face, other) >= 0.5);
  const confident = ({ score }) => score >= 0.7;
  const [wanted, claimed] = [[], []];
  for (const photo of photos().filter(({ faces }) => faces)) {
    const [findings] = await detect({ images: [photo], model, device: "cpu", rules: DEFAULT_SETTINGS });
    const faces = findings.map(({ face }) => face);
    wanted.push(...photo.faces.filter(confident).map(among(faces)));
    claimed.push(...faces.filter(confident).map(among(photo.faces)));
  }
  const [found, agreed] = [wanted, claimed].map((answers) => answers.filter(Boolean).length);
  await context.annotate(`${found} of ${wanted.length} found; OpenCV has ${agreed} of our ${claimed.length}`);
  expect(found / wanted.length).toBeGreaterThanOrEqual(0.98);
  expect(agreed / claimed.length).toBeGreaterThanOrEqual(0.95);
});
