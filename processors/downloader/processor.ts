import type { Blobs } from "../../connectors/blobs/blobs.ts";
import { putContent } from "../../connectors/blobs/content.ts";
import type { Answer } from "../../connectors/http/http.ts";
import type { Handover } from "../../connectors/images/handover.ts";
import { thumbnailKey } from "../../connectors/images/thumbnails.ts";
import { eachRecord, type Outputs, type Processor } from "../../runtime/processor.ts";
import { abandon, type Visitor } from "../../runtime/visitor.ts";
import type { Refusal } from "../../schemas/reasons/index.ts";
import type { Request } from "../../schemas/records/crawl.ts";
import type { Settings } from "../../schemas/settings/index.ts";
import { isDiverted, isPlaceholder } from "./placeholders.ts";
import type { inspect } from "./task.ts";

/** WebP and AVIF go unnamed, because a CDN that sees them sends its own conversion instead of the original. */
const ACCEPT = "image/jpeg,image/png,image/gif,image/*;q=0.8,*/*;q=0.5";

export interface DownloaderParts {
  settings: () => Settings;
  blobs: Blobs;
  handover: Handover;
  visitor: Pick<Visitor, "serve">;
  inspect: typeof inspect;
}

export function createDownloader(
  parts: DownloaderParts,
): Processor<"image-requests", "images" | "rejections" | "crawl-events"> {
  const { settings, blobs, handover, visitor, inspect } = parts;

  async function keep(request: Request, { body, fetchedAt, signedIn }: Answer): Promise<Outputs<"images"> | Refusal> {
    const { site, subject: url, seeded } = request;
    if (isPlaceholder(url, request.url)) return { reason: "image-placeholder", detail: `redirects to ${request.url}` };
    const { minImageSide, maxImageMegapixels } = settings();
    const inspection = await inspect({ bytes: body, minSide: minImageSide, maxPixels: maxImageMegapixels * 1e6 });
    if ("reason" in inspection) return inspection;
    const { thumbnail, pixels, sketch, ...facts } = inspection;
    const sha256 = await putContent(blobs, body);
    await blobs.put(thumbnailKey(sha256), Buffer.from(thumbnail));
    handover.offer(sha256, pixels);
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
      return visitor.serve(request, wanted, stopping, (answer) => keep(request, answer));
    }),
    abandon: ({ value }, error) => abandon(value, error),
  };
}
