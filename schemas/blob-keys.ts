// Where each thing lies in the blob store. These keys are part of the stored format.

/** Bytes that are stored under their own hash: images, face crops, and pages too large for a record. */
export function contentKey(sha256: string): string {
  return `cas/${sha256.slice(0, 2)}/${sha256.slice(2, 4)}/${sha256}`;
}

export function thumbnailKey(sha256: string): string {
  return `thumbnails/${sha256.slice(0, 2)}/${sha256}.jpg`;
}

export function postsKey(pageId: string): string {
  return `posts/${pageId}.json`;
}

export function facesKey(sha256: string): string {
  return `faces/${sha256}.json`;
}
