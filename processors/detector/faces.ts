import type { Size } from "../../connectors/images/pixels.ts";
import type { Face } from "../../schemas/records/images.ts";
import type { Settings } from "../../schemas/settings/index.ts";
import { poseOf } from "./pose.ts";
import type { Box, RawDetection } from "./yunet.ts";

export type FaceRules = Pick<
  Settings,
  "minFaceScore" | "minFaceSide" | "maxFaceYaw" | "maxFacePitch" | "faceCrops" | "faceCropMargin"
>;

const tenths = (value: number): number => Math.round(value * 10) / 10;
const clamp = (value: number, max: number): number => Math.min(max, Math.max(0, value));

/** Scales a detection from the downscaled `copy` to the whole image, and clips it to the edges. */
export function toFace(detection: RawDetection, copy: Size, whole: Size): Face {
  const [scaleX, scaleY] = [whole.width / copy.width, whole.height / copy.height];
  const x = tenths(clamp(detection.x * scaleX, whole.width));
  const y = tenths(clamp(detection.y * scaleY, whole.height));
  const { yaw, pitch } = poseOf(detection.landmarks);
  return {
    x,
    y,
    width: tenths(clamp((detection.x + detection.width) * scaleX, whole.width) - x),
    height: tenths(clamp((detection.y + detection.height) * scaleY, whole.height) - y),
    score: Math.round(detection.score * 1000) / 1000,
    landmarks: detection.landmarks.map(([left = 0, top = 0]) => [tenths(left * scaleX), tenths(top * scaleY)]),
    yaw: tenths(yaw),
    pitch: tenths(pitch),
    crop: null,
  };
}

export function isWanted({ width, height, yaw, pitch }: Face, rules: FaceRules): boolean {
  return (
    Math.min(width, height) >= Math.max(1, rules.minFaceSide) &&
    Math.abs(yaw) <= rules.maxFaceYaw &&
    Math.abs(pitch) <= rules.maxFacePitch
  );
}

/** A face's box with its margin, rounded outward to whole pixels and clipped to the image. */
export function cropRegion(face: Box, margin: number, whole: Size): Size & { left: number; top: number } {
  const left = Math.floor(clamp(face.x - face.width * margin, whole.width));
  const top = Math.floor(clamp(face.y - face.height * margin, whole.height));
  const right = Math.ceil(clamp(face.x + face.width * (1 + margin), whole.width));
  const bottom = Math.ceil(clamp(face.y + face.height * (1 + margin), whole.height));
  return { left, top, width: right - left, height: bottom - top };
}
