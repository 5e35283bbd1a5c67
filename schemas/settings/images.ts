import { choice, decimal, orNone, type Setting, setting, text, toggle, wholeNumber } from "./define.ts";

function numeric(parser: Setting<number>["parser"], value: number, help: string): Setting<number> {
  return setting({ parser, default: value, placeholder: "N", help, kept: "project" });
}

function faceSetting(parser: Setting<number>["parser"], value: number, help: string): Setting<number> {
  return { ...numeric(parser, value, help), replay: "detector" };
}

export const IMAGE_SETTINGS = {
  maxImageMegabytes: numeric(decimal(0.001, 500), 20, "The largest image file to download"),
  maxImageMegapixels: numeric(decimal(0.001, 1000), 64, "The largest image to decode"),
  minImageSide: numeric(wholeNumber(1), 32, "Leave out images with a side of fewer pixels"),
  faces: setting({
    parser: choice(["any", "require", "exclude"]),
    default: "any",
    placeholder: "any|require|exclude",
    help: "Keep all images, only those with a face, or only those without",
    kept: "project",
  }),
  minFaceScore: faceSetting(decimal(0.1, 1), 0.6, "The least score of a face; 0.8 favours precision"),
  minFaceSide: faceSetting(wholeNumber(0), 0, "Ignore faces with a side of fewer pixels"),
  maxFaceYaw: faceSetting(decimal(0, 90), 90, "Ignore faces turned sideways by more degrees"),
  maxFacePitch: faceSetting(decimal(0, 90), 90, "Ignore faces tilted up or down by more degrees"),
  faceCrops: setting({
    parser: toggle,
    default: false,
    help: "Store a crop of each face",
    kept: "project",
    replay: "detector",
  }),
  faceCropMargin: faceSetting(decimal(0, 2), 0.25, "What a crop adds on each side, as a share of the face's size"),
  device: setting({
    parser: choice(["auto", "cpu", "cuda"]),
    default: "auto",
    placeholder: "auto|cpu|cuda",
    help: "Where models run; auto takes a GPU if one works",
    kept: "folder",
  }),
  models: setting({
    parser: orNone(text),
    default: null,
    placeholder: "DIR",
    help: "Take models from this folder instead of Hugging Face",
    kept: "folder",
    path: true,
  }),
};
