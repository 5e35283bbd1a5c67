export interface Size {
  width: number;
  height: number;
}

/** Rows of 8-bit RGB, top first. */
export interface Pixels extends Size {
  data: Uint8Array;
}

/** The longest side of a working copy. */
export const WORKING_SIDE = 640;
export const THUMBNAIL_SIDE = 256;

/** Shrinks a size until its longest side fits. It never enlarges. */
export function fitInside({ width, height }: Size, side: number): Size {
  const scale = Math.min(1, side / Math.max(width, height));
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
}

/** Grey level, bit-identical to Pillow's. */
export function lumaAt(rgb: Uint8Array, at: number): number {
  // In 32-bit arithmetic throughout, which spares the compiled code a check for overflow at each step.
  const red = Math.imul(19595, rgb[at] as number);
  const green = Math.imul(38470, rgb[(at + 1) | 0] as number);
  const blue = Math.imul(7471, rgb[(at + 2) | 0] as number);
  return (red + green + blue + 32768) >> 16;
}
