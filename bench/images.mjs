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

/** Each peer takes a file of URLs, its own arguments and a folder, and leaves a row for each image there. */
function peer(packages, script, urls, ...args) {
  const command = [peerPython(packages), fromRoot(`bench/peers/${script}`)];
  return inScratch(async (folder) => {
    const out = join(folder, "out");
    const cost = await measure([...command, listIn(folder, urls), ...args, out]);
    return { ...cost, ...counted(jsonLines(readFileSync(join(out, "images.jsonl"), "utf8"))) };
  });
}

/** The first job is the peer, which the others are compared with. */
async function compare(jobs) {
  const runs = await inTurns(jobs, ROUNDS, "cpuSeconds");
  const [base] = Object.values(runs);
  const times = (run, cost) => rounded((run.images / run[cost] / base.images) * base[cost]);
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
  faces: ({ urls, albums }) =>
    compare({
      Python: () => peer("images", "images.py", urls, modelFile(FIXED)),
      "gleaner, dynamic file": () => gleaner(albums, DYNAMIC),
      "gleaner, OpenCV's file": () => gleaner(albums, FIXED),
    }),
  list: ({ urls }) =>
    compare({ img2dataset: () => peer("img2dataset", "image_list.py", urls), gleaner: () => gleaner(urls) }),
};

console.log(`${machine()}; the median of ${ROUNDS}`);
await withPhotos(async (photos) => {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) await PARTS[name](photos);
});
