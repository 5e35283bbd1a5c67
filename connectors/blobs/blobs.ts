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
