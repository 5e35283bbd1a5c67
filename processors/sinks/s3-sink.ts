import type { Blobs } from "../../connectors/blobs/blobs.ts";
import type { Delivery, Processor } from "../../runtime/processor.ts";
import type { View } from "../../runtime/view.ts";
import { urlId } from "../../schemas/ids.ts";
import { type Latest, onlyLatest } from "./latest.ts";

/** Stamped on each document. */
const FORMAT = 1;

export function postsKey(pageId: string): string {
  return `posts/${pageId}.json`;
}

export function facesKey(sha256: string): string {
  return `faces/${sha256}.json`;
}

/** Keeps `posts/<page id>.json` and `faces/<sha256>.json` equal to the latest results. */
export function createS3Sink(blobs: Blobs, latest: View<Latest>): Processor<"posts" | "detections", never> {
  const put = (key: string, { fetchedAt, ...fields }: { fetchedAt: number }): Promise<void> =>
    blobs.put(key, Buffer.from(JSON.stringify({ format: FORMAT, ...fields, fetchedAt: new Date(fetchedAt) })));

  async function write({ topic, value }: Delivery<"posts" | "detections">): Promise<void> {
    if (topic === "posts") {
      const key = postsKey(urlId(value.url));
      await (value.posts.length > 0 ? put(key, value) : blobs.delete(key));
    } else if (value.faces) {
      await put(facesKey(value.sha256), value);
    }
  }

  return {
    // One batch at a time, so that two writes of a key cannot cross. The writes of a batch run side by side.
    concurrency: 1,
    batch: { size: 64, waitMs: 20 },
    async process(deliveries) {
      const writes = (await onlyLatest(latest, deliveries)).map(write);
      await Promise.allSettled(writes);
      await Promise.all(writes);
      return {};
    },
  };
}
