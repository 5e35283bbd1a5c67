import sharp from "sharp";
import { type DRAWINGS, WIDTH } from "./drawings.ts";

export interface DemoImage {
  drawing: keyof typeof DRAWINGS;
  alt: string;
  width?: number;
  faces?: number;
}

const TABLE = {
  "diamond.jpg": { drawing: "diamond", alt: "A green and orange diamond kite over a hill" },
  "rokkaku.jpg": { drawing: "rokkaku", alt: "A six-sided kite with a painted face", faces: 1 },
  "box.jpg": { drawing: "box", alt: "A red and yellow box kite under a grey sky" },
  "sled-plan.png": { drawing: "sledPlan", alt: "The outline of a sled kite on a grid" },
  "beach.jpg": { drawing: "beach", alt: "Nine kites above a beach" },
  "train.jpg": { drawing: "train", alt: "A train of kites at sunset" },
  "delta.jpg": { drawing: "delta", alt: "A purple delta kite above the trees" },
  "beach-small.jpg": { drawing: "beach", alt: "The beach picture at half the size", width: WIDTH / 2 },
  "show-entry.jpg": { drawing: "diamond", alt: "The diamond kite made from a tent" },
} satisfies Record<string, DemoImage>;

export type ImageName = keyof typeof TABLE;

/** By file name. Two that share a drawing are copies: exact at the same width, and resized otherwise. */
export const IMAGES: Record<ImageName, DemoImage> = TABLE;

export function rasterize(svg: string, name: string, width?: number): Promise<Buffer> {
  const image = sharp(Buffer.from(svg)).resize(width);
  return (name.endsWith(".png") ? image.png() : image.jpeg({ quality: 88 })).toBuffer();
}
