import { contentKey } from "../../schemas/blob-keys.ts";
import { sha256 } from "../../schemas/ids.ts";
import type { Page } from "../../schemas/records/pages.ts";
import type { Blobs } from "./blobs.ts";

/** Stores bytes under their own hash, and returns it. */
export async function putContent(blobs: Blobs, bytes: Buffer): Promise<string> {
  const hash = sha256(bytes);
  await blobs.put(contentKey(hash), bytes);
  return hash;
}

export async function getContent(blobs: Blobs, hash: string): Promise<Buffer> {
  const key = contentKey(hash);
  const bytes = await blobs.get(key);
  if (!bytes) throw new Error(`${key} is missing from ${blobs.location}`);
  if (sha256(bytes) !== hash) throw new Error(`${key} in ${blobs.location} is damaged: its bytes have another hash`);
  return bytes;
}

/** A page's compressed body: from the record, or from the blob store if it was too large for a record. */
export async function bodyOf(blobs: Blobs, { body, bodySha256 }: Page): Promise<Buffer> {
  return body ?? getContent(blobs, bodySha256 ?? "");
}
