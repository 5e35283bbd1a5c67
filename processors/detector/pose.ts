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
