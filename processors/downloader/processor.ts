import pLimit from "p-limit";
import type { Blobs } from "../../connectors/blobs/blobs.ts";
import type { HttpResponse } from "../../connectors/http/http.ts";
import type { DecodedImageCache } from "../../connectors/images/decoded-cache.ts";
import { abandon, type LeaseFetcher } from "../../fetching/lease-fetcher.ts";
import { eachRecord, type Outputs, type Processor } from "../../runtime/processor.ts";
import { contentKey, thumbnailKey } from "../../schemas/blob-keys.ts";
import type { Refusal } from "../../schemas/reasons.ts";
import type { Request } from "../../schemas/records/crawl.ts";
import type { Settings } from "../../schemas/settings/index.ts";
import { isDiverted, isPlaceholder } from "./placeholders.ts";
import type { inspect } from "./task.ts";

/** WebP and AVIF go unnamed, because a CDN that sees them sends its own conversion instead of the original. */
const ACCEPT = "image/jpeg,image/png,image/gif,image/*;q=0.8,*/*;q=0.5";

export interface DownloaderParts {
  settings: () => Settings;
  blobs: Blobs;
  decodedImages: DecodedImageCache;
  leaseFetcher: Pick<LeaseFetcher, "serve">;
  inspect: typeof inspect;
  threads: number;
}

export function createDownloader(
  parts: DownloaderParts,
): Processor<"image-requests", "images" | "rejections" | "crawl-events"> {
  const { settings, blobs, decodedImages, leaseFetcher, inspect, threads } = parts;
  // Images wait here and not in the threads' queue, where the detector's batches would wait behind them all.
  const inTurn = pLimit(2 * threads);

  /** Leaves the working copy for the detector. */
  async function look(bytes: Buffer): ReturnType<typeof inspect> {
    const { minImageSide: minSide, maxImageMegapixels } = settings();
    let slot = decodedImages.lend();
    try {
      const seen = await inspect({ bytes, minSide, maxPixels: maxImageMegapixels * 1e6, slot });
      if (slot && !("reason" in seen)) {
        const { width, height } = seen.copy;
        decodedImages.offer(seen.sha256, { width, height, data: new Uint8Array(slot, 0, 3 * width * height) });
        slot = null;
      }
      return seen;
    } finally {
      if (slot) decodedImages.giveBack(slot);
    }
  }

  async function keep(
    request: Request,
    { body, fetchedAt, signedIn }: HttpResponse,
  ): Promise<Outputs<"images"> | Refusal> {
    const { site, subject: url, seeded } = request;
    if (isPlaceholder(url, request.url)) return { reason: "image-placeholder", detail: `redirects to ${request.url}` };
    const inspection = await inTurn(look, body);
    if ("reason" in inspection) return inspection;
    const { thumbnail, copy: _, sketch, sha256, ...facts } = inspection;
    await blobs.put(contentKey(sha256), body);
    await blobs.put(thumbnailKey(sha256), Buffer.from(thumbnail));
    const source = {
      site,
      url,
      fetchedAt,
      seeded,
      signedIn,
      divertedTo: isDiverted(url, request.url) ? request.url : null,
    };
    return { images: [{ ...source, ...facts, sha256, bytes: body.length, sketch: sketch && Buffer.from(sketch) }] };
  }

  return {
    concurrency: 64,
    process: eachRecord(({ value: request }, stopping) => {
      const wanted = { accept: ACCEPT, maxBytes: Math.round(settings().maxImageMegabytes * 1e6) };
      return leaseFetcher.serve(request, wanted, stopping, (response) => keep(request, response));
    }),
    abandon: ({ value }, error) => abandon(value, error),
  };
}
