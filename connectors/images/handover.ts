import { LRUCache } from "lru-cache";
import type { Pixels } from "./pixels.ts";

const MOST_BYTES = 96 * 2 ** 20;
/** Duplicates are never taken, and nothing is where the detector runs in another process. */
const KEPT_MS = 10_000;

/** Saves the detector a decode, by passing it the downloader's working copy. It may lose any copy. */
export class Handover {
  readonly #copies = new LRUCache<string, Pixels>({
    maxSize: MOST_BYTES,
    sizeCalculation: ({ data }) => data.length,
    ttl: KEPT_MS,
    ttlAutopurge: true,
  });

  /** When full it refuses new copies. Dropping old ones instead would drop each just before a lagging detector came. */
  offer(sha256: string, pixels: Pixels): void {
    if (this.#copies.calculatedSize + pixels.data.length <= MOST_BYTES) this.#copies.set(sha256, pixels);
  }

  take(sha256: string): Pixels | undefined {
    const pixels = this.#copies.get(sha256);
    this.#copies.delete(sha256);
    return pixels;
  }
}
