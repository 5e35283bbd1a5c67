// Serves the leases for images. It checks and hashes each download, and stores it untouched beside a thumbnail.
import pLimit from "p-limit";
import type { HttpResponse } from "../../connectors/http/http.ts";
import type { Handled } from "../../fetching/lease-fetcher.ts";
import { leaseProcessor } from "../../fetching/lease-processor.ts";
import type { Processor } from "../../runtime/processor.ts";
import { task } from "../../runtime/threads/task.ts";
import { contentKey, thumbnailKey } from "../../schemas/blob-keys.ts";
import type { Request } from "../../schemas/records/crawl.ts";
import { implement } from "../implement.ts";
import { isDiverted, isPlaceholder } from "./placeholders.ts";
import type { inspect } from "./task.ts";

export const DOWNLOADER = implement({
  tasks: { inspect: task<typeof inspect>(import.meta.url, "inspect") },
  async create({
    settings,
    blobs,
    decodedImages,
    inspect,
    threads,
    ...services
  }): Promise<Processor<"image-requests", "images" | "rejections" | "crawl-events">> {
    const fetcher = await services.leaseFetcher();
    // Images wait here and not in the threads' queue, where the detector's batches would wait behind them all.
    const limit = pLimit(2 * threads);

    /** Leaves the working copy for the detector. */
    async function inspectAndCache(bytes: Buffer): ReturnType<typeof inspect> {
      const { minImageSide: minSide, maxImageMegapixels } = settings();
      let slot = decodedImages.acquire();
      try {
        const inspection = await inspect({ bytes, minSide, maxPixels: maxImageMegapixels * 1e6, slot });
        if (slot && !("reason" in inspection)) {
          const { width, height } = inspection.copy;
          decodedImages.put(inspection.sha256, { width, height, data: new Uint8Array(slot, 0, 3 * width * height) });
          slot = null;
        }
        return inspection;
      } finally {
        if (slot) decodedImages.release(slot);
      }
    }

    async function store(request: Request, { body, fetchedAt, signedIn }: HttpResponse): Promise<Handled<"images">> {
      const { site, subject: url, seeded } = request;
      if (isPlaceholder(url, request.url))
        return { result: "rejected", reason: "image-placeholder", detail: `redirects to ${request.url}` };
      const inspection = await limit(inspectAndCache, body);
      if ("reason" in inspection) return { result: "rejected", ...inspection };
      const { thumbnail, copy: _, sketch, sha256, ...facts } = inspection;
      await blobs.put(contentKey(sha256), body);
      await blobs.put(thumbnailKey(sha256), Buffer.from(thumbnail));
      const divertedTo = isDiverted(url, request.url) ? request.url : null;
      const source = { site, url, fetchedAt, seeded, signedIn, divertedTo };
      return {
        outputs: {
          images: [{ ...source, ...facts, sha256, bytes: body.length, sketch: sketch && Buffer.from(sketch) }],
        },
      };
    }

    return leaseProcessor<"image-requests", "images">(fetcher, 64, (request, stopping) =>
      fetcher.fetch(request, stopping, (response) => store(request, response)),
    );
  },
});
