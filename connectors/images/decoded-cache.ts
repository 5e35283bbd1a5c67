// Passes decoded images from the downloader to the detector, which saves a second decode. Any entry may be dropped.
// Pixels are kept in reused slots of shared memory, so the main thread neither copies nor garbage-collects them.
import { LRUCache } from "lru-cache";
import { type Pixels, WORKING_SIDE } from "./pixels.ts";

/** A slot is 1.2 MB. */
const MAX_SLOTS = 80;
/** Entries expire, since the detector never takes a duplicate, and takes nothing if it runs in another process. */
const TTL_MS = 10_000;

export class DecodedImageCache {
  readonly #free: ArrayBufferLike[] = [];
  #allocated = 0;
  readonly #entries = new LRUCache<string, Pixels>({
    ttl: TTL_MS,
    ttlAutopurge: true,
    dispose: (pixels, _, reason) => reason !== "delete" && this.release(pixels.data.buffer),
  });

  /** A free slot, or null. Evicting the oldest entry would drop each one just before a lagging detector needs it. */
  acquire(): ArrayBufferLike | null {
    if (this.#free.length > 0 || this.#allocated === MAX_SLOTS) return this.#free.pop() ?? null;
    this.#allocated++;
    return new SharedArrayBuffer(3 * WORKING_SIDE ** 2);
  }

  release(slot: ArrayBufferLike): void {
    this.#free.push(slot);
  }

  /** The pixels must be in a slot from `acquire`, which the cache then owns. */
  put(sha256: string, pixels: Pixels): void {
    this.#entries.set(sha256, pixels);
  }

  /** The caller must `release` the slot when it is done with the pixels. */
  take(sha256: string): Pixels | undefined {
    const pixels = this.#entries.get(sha256);
    if (pixels) this.#entries.delete(sha256);
    return pixels;
  }
}
