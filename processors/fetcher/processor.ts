import pLimit from "p-limit";
import type { Blobs } from "../../connectors/blobs/blobs.ts";
import { HTML, otherKindOf, untypedRefusal } from "../../connectors/http/html.ts";
import type { HttpResponse } from "../../connectors/http/http.ts";
import { formatOf } from "../../connectors/images/format.ts";
import { abandon, type LeaseFetcher, type ResponseHandler } from "../../fetching/lease-fetcher.ts";
import { outcomeRecords } from "../../fetching/outcomes.ts";
import { pageOf } from "../../fetching/page-record.ts";
import { eachRecord, type Outputs, type Processor } from "../../runtime/processor.ts";
import type { Request } from "../../schemas/records/crawl.ts";
import { rewritten } from "../../schemas/url-patterns.ts";
import { LISTING, listedEvents, readListing } from "./listings.ts";
import { type RenderNeeds, rendered, Subrequests } from "./rendering.ts";

export interface FetcherNeeds extends Omit<RenderNeeds, "subrequests"> {
  leaseFetcher: LeaseFetcher;
  blobs: Blobs;
  /** Whether the miner would follow a link to this URL. Sitemaps list profiles and attachments too. */
  follows(url: string): boolean;
}

type Out = "pages" | "rejections" | "crawl-events";

/** Sitemaps are large, so only a few are held in memory at once. */
const LISTINGS_PARSED = 2;

/** Serves every lease but those for images. */
export function createFetcher(needs: FetcherNeeds): Processor<"page-requests", Out> {
  const { leaseFetcher, blobs, settings, renderer, follows } = needs;
  const rendering = { ...needs, subrequests: new Subrequests(leaseFetcher, settings) };
  const inBrowser = pLimit(settings().browserPages);
  const inParser = pLimit(LISTINGS_PARSED);

  async function keepPage(
    request: Request,
    response: HttpResponse,
    stopping: AbortSignal,
  ): ReturnType<ResponseHandler<Out>> {
    const isGone = response.status >= 400;
    if (request.seeded && !isGone && formatOf(response.body)) return { result: "other-kind", detail: "image" };
    const refusal = isGone ? null : untypedRefusal(response);
    if (refusal) return refusal;
    const page = request.render && !isGone ? await rendered(rendering, request, response, stopping) : response;
    return "result" in page ? page : { pages: [await pageOf(request, page, blobs)] };
  }

  async function keepListing(request: Request, { body }: HttpResponse): Promise<Outputs<Out>> {
    const follow = (url: string): string | null => (follows(url) ? rewritten(url, settings()) : null);
    return { "crawl-events": listedEvents(request, await readListing(request.url, body), follow) };
  }

  function servePage(request: Request, stopping: AbortSignal): Promise<Outputs<Out>> {
    const spec = request.seeded ? { ...HTML, check: otherKindOf } : HTML;
    return leaseFetcher.serve<Out>(request, spec, stopping, (response) => keepPage(request, response, stopping));
  }

  async function serve(request: Request, stopping: AbortSignal): Promise<Outputs<Out>> {
    if (request.kind === "sitemap" || request.kind === "feed") {
      return leaseFetcher.serve<Out>(request, LISTING, stopping, (response) =>
        inParser(() => keepListing(request, response)),
      );
    }
    if (!request.render) return servePage(request, stopping);
    if (await renderer.isAvailable()) return inBrowser(() => servePage(request, stopping));
    if (settings().render === "always") return servePage({ ...request, render: false }, stopping);
    const detail = "it is empty until its scripts run";
    return outcomeRecords(request, { result: "failed", reason: "no-browser", detail }, null, Date.now());
  }

  return {
    concurrency: 256,
    process: eachRecord<"page-requests", Out>(({ value }, stopping) => serve(value, stopping)),
    abandon: ({ value: request }, error) => abandon(request, error),
  };
}
