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
