// Converts pixels to YuNet's input tensor, and its outputs to boxes, with non-maximum suppression.
import type { Pixels, Size } from "../../connectors/images/pixels.ts";
import type { Input, Output } from "../../connectors/models/session.ts";
import type { Face } from "../../schemas/records/images.ts";

const STRIDES = [8, 16, 32];
const MAX_OVERLAP = 0.3;

export type Box = Pick<Face, "x" | "y" | "width" | "height">;
export type RawDetection = Box & Pick<Face, "score" | "landmarks">;

/** The network takes only multiples of its longest stride. */
export function padded({ width, height }: Size): Size {
  return { width: Math.ceil(width / 32) * 32, height: Math.ceil(height / 32) * 32 };
}

/** Planes of blue, green and red from 0 to 255, zero-padded to the right and below. Reuses `buffer` if possible. */
export function toInput(images: Pixels[], canvas: Size, buffer = new Float32Array()): Input {
  const plane = canvas.width * canvas.height;
  const length = images.length * 3 * plane;
  const data = buffer.length < length ? new Float32Array(length) : buffer.subarray(0, length).fill(0);
  for (const [row, image] of images.entries()) writePlanes(image, data.subarray(row * 3 * plane), canvas.width, plane);
  return { data, shape: [images.length, 3, canvas.height, canvas.width] };
}

function writePlanes({ data, width, height }: Pixels, planes: Float32Array, rowLength: number, plane: number): void {
  for (let y = 0, from = 0; y < height; y++) {
    // Each `| 0` spares the compiled code a check for overflow.
    for (let to = y * rowLength, end = to + width; to < end; to = (to + 1) | 0, from = (from + 3) | 0) {
      planes[to] = data[(from + 2) | 0] as number;
      planes[(to + plane) | 0] = data[(from + 1) | 0] as number;
      planes[(to + plane + plane) | 0] = data[from] as number;
    }
  }
}

/** The faces in one row of a batch, best first, in pixels of the canvas. */
export function fromOutputs(outputs: Map<string, Output>, row: number, canvas: Size, minScore: number): RawDetection[] {
  const found: RawDetection[] = [];
  for (const stride of STRIDES) {
    const columns = canvas.width / stride;
    const cells = (columns * canvas.height) / stride;
    const tensor = (name: string, size: number): Float32Array =>
      (outputs.get(`${name}_${stride}`) as Output).data.subarray(row * cells * size);
    const [classes, objects, boxes, points] = [
      tensor("cls", 1),
      tensor("obj", 1),
      tensor("bbox", 4),
      tensor("kps", 10),
    ];
    for (let cell = 0; cell < cells; cell++) {
      const score = Math.sqrt((classes[cell] as number) * (objects[cell] as number));
      if (!(score >= minScore)) continue;
      const pointAt = (offsets: Float32Array, at: number): [number, number] => [
        ((cell % columns) + (offsets[at] as number)) * stride,
        (Math.floor(cell / columns) + (offsets[at + 1] as number)) * stride,
      ];
      const [centreX, centreY] = pointAt(boxes, cell * 4);
      const width = Math.exp(boxes[cell * 4 + 2] as number) * stride;
      const height = Math.exp(boxes[cell * 4 + 3] as number) * stride;
      const landmarks = [0, 2, 4, 6, 8].map((at) => pointAt(points, cell * 10 + at));
      found.push({ x: centreX - width / 2, y: centreY - height / 2, width, height, score, landmarks });
    }
  }
  const kept: RawDetection[] = [];
  for (const face of found.sort((a, b) => b.score - a.score)) {
    if (kept.every((better) => overlap(better, face) <= MAX_OVERLAP)) kept.push(face);
  }
  return kept;
}

/** Intersection over union. */
export function overlap(a: Box, b: Box): number {
  const width = Math.max(0, Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x));
  const height = Math.max(0, Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y));
  return (width * height) / (a.width * a.height + b.width * b.height - width * height);
}
