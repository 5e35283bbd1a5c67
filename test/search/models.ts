import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { cacheFolder } from "../../connectors/cache-folder.ts";
import { obtain } from "../../connectors/models/store.ts";
import { obtainTextModel } from "../../processors/embedder/models.ts";
import { idOf } from "../../schemas/ids.ts";
import { embeddedProject, fromRoot } from "../support/gleaner.ts";
import { scratch } from "../support/scratch.ts";
import { hasShared, shared } from "../support/shared.ts";
import { cached, pythonWith } from "./python.ts";

const HUB = { folder: null, cache: cacheFolder(process.env), env: process.env };

const RESNET = {
  repository: "timm/resnet18.a1_in1k",
  path: "model.safetensors",
  sha256: "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
};
const LABELS = {
  repository: "microsoft/resnet-50",
  path: "config.json",
  sha256: "a1be0f56d516d0b55f9844ce0fbfe5fb359195cba6c6c102d41ae6c202c84d5e",
};

export const sentenceModel = () => obtainTextModel(HUB);

/** A project whose --models has the sentence model and YuNet but no CLIP, so that it never downloads anything. */
export async function projectWithModels(make = embeddedProject) {
  const [{ name }, folder] = [await sentenceModel(), scratch()];
  mkdirSync(join(folder, "Xenova"));
  symlinkSync(join(HUB.cache, "models/Xenova", name), join(folder, "Xenova", name));
  if (hasShared) symlinkSync(shared("models/yunet_s_dynamic.onnx"), join(folder, "yunet_s_dynamic.onnx"));
  return make({ GLEANER_MODELS: folder });
}

/** A folder for --image-model. */
export function twoTowers() {
  const script = fromRoot("test/search/two_towers.py");
  return cached(`two-towers-${idOf(readFileSync(script, "utf8")).slice(0, 12)}`, async (folder) => {
    const files = [await obtain(RESNET, HUB), await obtain(LABELS, HUB)];
    execFileSync("python3", [script, ...files, folder], {
      env: await pythonWith("onnx==1.19.1", "safetensors==0.6.2"),
    });
  });
}
