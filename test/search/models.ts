import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { cacheFolder } from "../../connectors/files.ts";
import { obtainTextModel } from "../../embedding/models.ts";
import { embeddedProject } from "../support/gleaner.ts";
import { scratch } from "../support/scratch.ts";
import { hasShared, shared } from "../support/shared.ts";

const cache = cacheFolder(process.env);

/** The model that the set-up has put in the cache. Reading the cache as a `--models` folder rules out a download. */
export const sentenceModel = () => obtainTextModel({ folder: join(cache, "models"), cache, env: process.env });

/** A project whose --models has the sentence model and YuNet but no CLIP, so that it never downloads anything. */
export async function projectWithModels(make = embeddedProject) {
  const [{ name }, folder] = [await sentenceModel(), scratch()];
  mkdirSync(join(folder, "Xenova"));
  symlinkSync(join(cache, "models/Xenova", name), join(folder, "Xenova", name));
  if (hasShared) symlinkSync(shared("models/yunet_s_dynamic.onnx"), join(folder, "yunet_s_dynamic.onnx"));
  return make({ GLEANER_MODELS: folder });
}
