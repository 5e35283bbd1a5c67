import type { Size } from "../../connectors/images/pixels.ts";
import type { Face } from "../../schemas/records/images.ts";
import type { Settings } from "../../schemas/settings/index.ts";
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

/** An average head: the depth of the nose, as a fraction of the eye-to-eye and of the eye-to-mouth distance. */
const NOSE_DEPTH = { overEyeSpan: 0.5, overFaceLength: 0.45 };
/** Where the nose tip of a level head is, as a fraction of the way from the eyes to the mouth. */
const LEVEL_NOSE = 0.56;

type Point = [number, number];
type Landmarks = [Point, Point, Point, Point, Point];

const midpoint = (a: Point, b: Point): Point => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
const degrees = (rise: number, run: number): number => (Math.atan2(rise, Math.abs(run)) * 180) / Math.PI;

/** A rough yaw and pitch in degrees, from the nose's offset from its position in a frontal face. */
export function poseOf(landmarks: number[][]): { yaw: number; pitch: number } {
  const [rightEye, leftEye, nose, rightCorner, leftCorner] = landmarks as Landmarks;
  const [eyes, mouth] = [midpoint(rightEye, leftEye), midpoint(rightCorner, leftCorner)];
  const length = Math.hypot(mouth[0] - eyes[0], mouth[1] - eyes[1]);
  if (length === 0) return { yaw: 0, pitch: 0 };
  // Measured along the face's own axes, so that a head leaning sideways changes nothing.
  const [downX, downY] = [(mouth[0] - eyes[0]) / length, (mouth[1] - eyes[1]) / length];
  const across = (from: Point, to: Point): number => (to[0] - from[0]) * downY - (to[1] - from[1]) * downX;
  const down = (nose[0] - eyes[0]) * downX + (nose[1] - eyes[1]) * downY;
  return {
    yaw: degrees(across(eyes, nose), across(rightEye, leftEye) * NOSE_DEPTH.overEyeSpan),
    pitch: degrees(LEVEL_NOSE * length - down, length * NOSE_DEPTH.overFaceLength),
  };
}
