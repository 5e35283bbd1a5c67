// Decides whether each image is an original or a near copy of an earlier one. Candidates come from the index of
// perceptual hashes and are ranked by their sketches. The closest few are then compared pixel by pixel.
import { getContent } from "../../connectors/blobs/blobs.ts";
import type { Processor } from "../../runtime/processor.ts";
import { task } from "../../runtime/threads/task.ts";
import { contentKey } from "../../schemas/blob-keys.ts";
import type { Image, UniqueImage, Verdict } from "../../schemas/records/images.ts";
import { implement } from "../implement.ts";
import { hammingDistance, RADIUS } from "./hamming.ts";
import { HASH_INDEX } from "./hash-index.ts";
import type { compare } from "./task.ts";

/** Sketches that differ by more grey levels than this, on average, show different images. */
const MAX_SKETCH_DISTANCE = 8;
/** How many of the closest look-alikes are decoded. */
const MAX_COMPARISONS = 3;

export const DEDUP = implement({
  views: { index: HASH_INDEX },
  tasks: { compare: task<typeof compare>(import.meta.url, "compare") },
  create({ index, blobs, compare }): Processor<"images", "verdicts" | "unique-images"> {
    /** `unlogged` holds the verdicts of this batch, which the index has not seen. */
    async function originalOf(image: Image, generation: number, unlogged: Verdict[]): Promise<string | null> {
      const { sketch, phash } = image;
      if (!sketch) return null;
      const closest = index.state
        .lookalikes(phash, generation)
        .concat(unlogged.filter((verdict) => hammingDistance(verdict.phash, phash) <= RADIUS))
        .map((verdict) => ({ sha256: verdict.sha256, distance: sketchDistance(sketch, verdict.sketch) }))
        .filter(({ distance }) => distance <= MAX_SKETCH_DISTANCE)
        .sort((a, b) => a.distance - b.distance)
        .slice(0, MAX_COMPARISONS);
      if (closest.length === 0) return null;
      const bytes = await getContent(blobs, image.sha256);
      for (const { sha256 } of closest) {
        // An original's file goes a moment before its verdict when it is erased.
        const first = await blobs.get(contentKey(sha256));
        if (first && (await compare({ first, second: bytes }))) return sha256;
      }
      return null;
    }

    return {
      concurrency: 1,
      batch: { size: 64, waitMs: 20 },
      async process(deliveries, stopping) {
        await index.catchUp();
        await index.state.load();
        const verdicts: Verdict[] = [];
        const unique: UniqueImage[] = [];
        for (const { value: image, generation } of deliveries) {
          stopping.throwIfAborted();
          const { site, url, fetchedAt, sha256, phash, width, height } = image;
          const unlogged = verdicts.filter((verdict) => verdict.generation >= generation);
          if (unlogged.some((verdict) => verdict.sha256 === sha256)) continue;
          let verdict = index.state.verdictOn(sha256, generation);
          // The same bytes at another URL need nothing more. At the same URL this may be a redelivery, after a crash
          // between the verdict and the unique image.
          if (verdict && verdict.url !== url) continue;
          if (!verdict) {
            const duplicateOf = await originalOf(image, generation, unlogged);
            verdict = { sha256, url, phash, duplicateOf, sketch: duplicateOf ? null : image.sketch, generation };
          }
          verdicts.push(verdict);
          if (!verdict.duplicateOf) unique.push({ site, url, fetchedAt, sha256, width, height });
        }
        return { verdicts, "unique-images": unique };
      },
    };
  },
});

function sketchDistance(a: Uint8Array, b: Uint8Array | null): number {
  if (!b) return Number.POSITIVE_INFINITY;
  let sum = 0;
  for (let cell = 0; cell < a.length; cell++) sum += Math.abs((a[cell] as number) - (b[cell] as number));
  return sum / a.length;
}
