#!/usr/bin/env node
// Times whole image jobs on loopback, beside Python: images.mjs [faces] [list], or both.
import { execFile } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { peerPython } from "./support/install.mjs";
import {
  fromRoot,
  GLEANER,
  inScratch,
  inTurns,
  jsonLines,
  machine,
  mapValues,
  measure,
  rounded,
} from "./support/measure.mjs";
import { withPhotos } from "./support/photos.mjs";

const ROUNDS = 3;
const [FIXED, DYNAMIC] = ["face_detection_yunet_2023mar.onnx", "yunet_s_dynamic.onnx"];
const modelFile = (name) => fromRoot(`../shared/models/${name}`);

function listIn(folder, urls) {
  writeFileSync(join(folder, "urls.txt"), `${urls.join("\n")}\n`);
  return join(folder, "urls.txt");
}

const counted = (rows) => ({ images: rows.length, examined: rows.filter(({ faces }) => faces).length });

/** With no model, nothing looks for faces. */
const gleaner = (seeds, model) =>
  inScratch(async (folder) => {
    const [data, models] = [["--data", join(folder, "data")], join(folder, "models")];
    mkdirSync(models);
    if (model) copyFileSync(modelFile(model), join(models, model));
    const flags = ["--rate", "0", "--host-concurrency", "8", "--device", "cpu", "--models", models];
    const cost = await measure([...GLEANER, "crawl", "--seeds", listIn(folder, seeds), ...data, ...flags]);
    const exported = await promisify(execFile)(GLEANER[0], [GLEANER[1], "export", "images", ...data], {
      maxBuffer: 2 ** 30,
    });
    return { ...cost, ...counted(jsonLines(exported.stdout)) };
  });

const script = (python, urls) =>
  inScratch(async (folder) => {
    const out = join(folder, "out");
    const cost = await measure([
      python,
      fromRoot("bench/peers/images.py"),
      listIn(folder, urls),
      modelFile(FIXED),
      out,
    ]);
    return { ...cost, ...counted(jsonLines(readFileSync(join(out, "images.jsonl"), "utf8"))) };
  });

const img2dataset = (python, urls) =>
  inScratch(async (folder) => {
    const out = join(folder, "out");
    const cost = await measure([python, fromRoot("bench/peers/image_list.py"), listIn(folder, urls), out]);
    return { ...cost, images: JSON.parse(readFileSync(join(out, "counts.json"), "utf8")).images, examined: 0 };
  });

/** The first job is the peer, which the others are compared with. */
async function compare(jobs) {
  const runs = await inTurns(jobs, ROUNDS, "cpuSeconds");
  const [peer] = Object.values(runs);
  const times = (run, cost) => rounded((run.images / run[cost] / peer.images) * peer[cost]);
  console.table(
    mapValues(runs, (run) => ({
      images: run.images,
      examined: run.examined,
      "images/s": rounded(run.images / run.seconds),
      times: times(run, "seconds"),
      "images/CPU-s": rounded(run.images / run.cpuSeconds),
      "times (CPU)": times(run, "cpuSeconds"),
    })),
  );
}

const PARTS = {
  faces: ({ urls, albums }, python = peerPython("images")) =>
    compare({
      Python: () => script(python, urls),
      "gleaner, dynamic file": () => gleaner(albums, DYNAMIC),
      "gleaner, OpenCV's file": () => gleaner(albums, FIXED),
    }),
  list: ({ urls }, python = peerPython("img2dataset")) =>
    compare({ img2dataset: () => img2dataset(python, urls), gleaner: () => gleaner(urls) }),
};

console.log(`${machine()}; the median of ${ROUNDS}`);
await withPhotos(async (photos) => {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) await PARTS[name](photos);
});
