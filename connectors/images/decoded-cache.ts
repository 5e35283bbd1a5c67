import { LRUCache } from "lru-cache";
import { type Pixels, WORKING_SIDE } from "./pixels.ts";

/** Of 1.2 MB each. */
const MOST_SLOTS = 80;
/** Duplicates are never taken, and nothing is where the detector runs in another process. */
const KEPT_MS = 10_000;

/**
 * Saves the detector a decode, by passing it the downloader's working copy. It may lose any copy. The copies lie in
 * shared memory that is used again and again, so the main thread neither moves nor collects them.
 */
export class DecodedImageCache {
  readonly #free: ArrayBufferLike[] = [];
  #made = 0;
  readonly #copies = new LRUCache<string, Pixels>({
    ttl: KEPT_MS,
    ttlAutopurge: true,
    dispose: (pixels, _, reason) => reason !== "delete" && this.giveBack(pixels.data.buffer),
  });

  /** Null when all are in use. Dropping old copies instead would drop each just before a lagging detector came. */
  lend(): ArrayBufferLike | null {
    if (this.#free.length > 0 || this.#made === MOST_SLOTS) return this.#free.pop() ?? null;
    this.#made++;
    return new SharedArrayBuffer(3 * WORKING_SIDE ** 2);
  }

  giveBack(slot: ArrayBufferLike): void {
    this.#free.push(slot);
  }

  /** The pixels lie in a lent slot, which this takes over. */
  offer(sha256: string, pixels: Pixels): void {
    this.#copies.set(sha256, pixels);
  }

  /** The taker gives the slot back once it is done with the pixels. */
  take(sha256: string): Pixels | undefined {
    const pixels = this.#copies.get(sha256);
    if (pixels) this.#copies.delete(sha256);
    return pixels;
  }
}
