import { contentKey } from "../../schemas/blob-keys.ts";
import { sha256 } from "../../schemas/ids.ts";
import type { Page } from "../../schemas/records/pages.ts";

/** One project's bytes, under keys such as `posts/<id>.json`. Throws `Outage` while the store is unavailable. */
export interface Blobs {
  /** A folder or URL, for messages. */
  readonly location: string;
  /** Atomic. */
  put(key: string, bytes: Buffer): Promise<void>;
  get(key: string): Promise<Buffer | null>;
  /** A missing key is no error. */
  delete(key: string): Promise<void>;
  close(): void;
}

/** Refuses a key that could name something outside the store, or that a folder and S3 would read differently. */
export function checkKey(key: string): string {
  if (!/^[\w-][\w.-]*(\/[\w-][\w.-]*)*$/.test(key)) throw new Error(`${JSON.stringify(key)} is not a valid blob key`);
  return key;
}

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
