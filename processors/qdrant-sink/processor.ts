import type { Point } from "../../connectors/vectors/vectors.ts";
import { sumOf } from "../../runtime/flow/lag.ts";
import type { Processor } from "../../runtime/processor.ts";
import type { SinkWrite } from "../../runtime/state/sink-writer.ts";
import { contentKey, postsKey, thumbnailKey } from "../../schemas/blob-keys.ts";
import { idOf } from "../../schemas/ids.ts";
import { timeOf } from "../../schemas/records/posts.ts";
import type { Vectors } from "../../schemas/records/vectors.ts";
import { implement } from "../implement.ts";
import { VECTOR_LEDGER } from "./ledger.ts";

/** Keeps the vector index equal to the newest vectors of each page and image. */
export const QDRANT_SINK = implement({
  views: { ledger: VECTOR_LEDGER },
  async create({ vectors, ledger, writeNewest }): Promise<Processor<"vectors", never>> {
    const index = await vectors();

    async function store(batch: SinkWrite<"vectors">[]): Promise<void> {
      const spaces = new Map<string, [Vectors, ...Vectors[]]>();
      for (const { entry, isErased } of batch) {
        const { value } = entry;
        const space = `${value.collection} ${value.model}`;
        spaces.set(space, [isErased ? { ...value, items: [] } : value, ...(spaces.get(space) ?? [])]);
      }
      for (const records of spaces.values()) {
        const subjects = records.map(({ subject }) => subject);
        await index.replace(records[0], subjects, records.flatMap(pointsOf));
      }
    }

    return {
      // One batch at a time, so that two writes of a page cannot cross.
      concurrency: 1,
      batch: { size: 32, waitMs: 100 },
      async process(deliveries) {
        // To the end of the log, so that the vectors of a model that has since been replaced are skipped.
        await ledger.catchUp();
        await writeNewest(ledger, deliveries, store);
        return {};
      },
    };
  },
});

function pointsOf({ collection, subject, site, url, items, floats }: Vectors): Point[] {
  // Copied, since floats must be aligned and a decoded record's bytes are not.
  const values = new Float32Array(new Uint8Array(floats).buffer);
  const dimensions = values.length / sumOf(items, ({ chunks }) => chunks);
  const blobKeys = collection === "posts" ? [postsKey(subject)] : [contentKey(subject), thumbnailKey(subject)];
  let taken = 0;
  return items.flatMap(({ postId, hash, keywords, faces, chunks, ...item }) => {
    const time = timeOf(item.date);
    const date = time === null ? null : new Date(time).toISOString();
    return Array.from({ length: chunks }, (_, chunk) => ({
      id: idOf(subject, postId ?? "", String(chunk)),
      vector: values.subarray(taken++ * dimensions, taken * dimensions),
      payload: { site, url, subject, postId, chunk, date, keywords, blobKeys, hash, faces },
    }));
  });
}
