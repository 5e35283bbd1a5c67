/** Bytes under keys such as `posts/<id>.json`, within one project. A store that is away throws `Outage`. */
export interface Blobs {
  /** Where the blobs are, for people: a folder, or a URL. */
  readonly location: string;
  /** Replaces the blob whole or not at all. */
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
