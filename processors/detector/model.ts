import { findInFolder, type ModelFile, type ModelSource, obtain } from "../../connectors/models/store.ts";

const repository = "opencv/face_detection_yunet";

/** OpenCV's release, which takes one 640 by 640 image at a time. */
const FIXED: ModelFile = {
  repository,
  path: "face_detection_yunet_2023mar.onnx",
  sha256: "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
};

/** The same weights for any batch and size, from github.com/ShiqiYu/libfacedetection.train. It is never downloaded. */
const DYNAMIC: ModelFile = {
  repository,
  path: "yunet_s_dynamic.onnx",
  sha256: "daede24002cc8590f457998cc5e6c9e8b82f45f6bd969506a8913cd4ed10a2d3",
};

export interface FaceModel {
  path: string;
  fixedShape: boolean;
}

export async function obtainFaceModel(source: ModelSource, stopping?: AbortSignal): Promise<FaceModel> {
  const file = source.folder && findInFolder(DYNAMIC, source.folder) ? DYNAMIC : FIXED;
  return { path: await obtain(file, source, stopping), fixedShape: file === FIXED };
}
