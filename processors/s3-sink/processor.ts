import type { Processor } from "../../runtime/processor.ts";
import { NEWEST_RESULTS } from "../../runtime/state/newest.ts";
import type { SinkWrite } from "../../runtime/state/sink-writer.ts";
import { facesKey, postsKey } from "../../schemas/blob-keys.ts";
import { urlId } from "../../schemas/ids.ts";
import { implement } from "../implement.ts";

/** Stamped on each document. */
const FORMAT = 1;

/** Keeps `posts/<page id>.json` and `faces/<sha256>.json` equal to the newest results. */
export const S3_SINK = implement({
  views: { newest: NEWEST_RESULTS },
  create({ blobs, newest, writeNewest }): Processor<"posts" | "detections", never> {
    const put = (key: string, { fetchedAt, ...fields }: { fetchedAt: number }): Promise<void> =>
      blobs.put(key, Buffer.from(JSON.stringify({ format: FORMAT, ...fields, fetchedAt: new Date(fetchedAt) })));

    async function write({ entry: { topic, value }, isErased }: SinkWrite<"posts" | "detections">): Promise<void> {
      const key = topic === "posts" ? postsKey(urlId(value.url)) : facesKey(value.sha256);
      if (isErased || (topic === "posts" && value.posts.length === 0)) await blobs.delete(key);
      else if (topic === "posts" || value.faces) await put(key, value);
    }

    async function store(batch: SinkWrite<"posts" | "detections">[]): Promise<void> {
      const writes = batch.map(write);
      // None may still be under way when a failure is thrown, or it could cross with the next try.
      await Promise.allSettled(writes);
      await Promise.all(writes);
    }

    return {
      // One batch at a time, so that two writes of a key cannot cross. The writes of a batch run side by side.
      concurrency: 1,
      batch: { size: 64, waitMs: 20 },
      async process(deliveries) {
        await writeNewest(newest, deliveries, store);
        return {};
      },
    };
  },
});
