export const THUMBNAIL_SIDE = 256;

/** Where the JPEG thumbnail of an image is in the blob store. */
export function thumbnailKey(sha256: string): string {
  return `thumbnails/${sha256.slice(0, 2)}/${sha256}.jpg`;
}
