import { readFileSync } from "node:fs";
import { shared } from "../support/shared.ts";

/** The shared photos with their reference results. */
export function photos() {
  const lines = readFileSync(shared("data/photos/reference.jsonl"), "utf8").trim().split("\n");
  return lines.map((line) => JSON.parse(line)).map((photo) => ({ ...photo, bytes: photoBytes(photo.file) }));
}

export const photoBytes = (file) => readFileSync(shared(`data/photos/${file}`));

export const ANY_SIZE = { minSide: 1, maxPixels: 1e9 };
