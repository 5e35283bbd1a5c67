// Serves every lease but those for images. A page goes to `pages`, after rendering if its lease asks for that. The URLs
// in a sitemap or a feed go to the frontier.
import pLimit from "p-limit";
import { untypedRefusal } from "../../connectors/http/html.ts";
import type { HttpResponse } from "../../connectors/http/http.ts";
import { formatOf } from "../../connectors/images/pixels.ts";
import { whyUnfollowed } from "../../extraction/links.ts";
import type { Handled } from "../../fetching/lease-fetcher.ts";
import { leaseProcessor } from "../../fetching/lease-processor.ts";
import { outcomeRecords } from "../../fetching/outcomes.ts";
import { pageOf } from "../../fetching/page-record.ts";
import { KINDS } from "../../fetching/request-kinds.ts";
import type { Outputs, Processor } from "../../runtime/processor.ts";
import type { Request } from "../../schemas/records/crawl.ts";
import { pathOf } from "../../schemas/url.ts";
import { rewritten } from "../../schemas/url-patterns.ts";
import { implement } from "../implement.ts";
import { listedEvents, readListing } from "./listings.ts";
import { createRender } from "./rendering.ts";

type Out = "pages" | "rejections" | "crawl-events";

/** Sitemaps are large, so only a few are held in memory at once. */
const LISTINGS_PARSED = 2;

export const FETCHER = implement({
  async create({ blobs, settings, renderer, leaseFetcher }): Promise<Processor<"page-requests", Out>> {
    const fetcher = await leaseFetcher();
    const render = createRender(renderer, fetcher, settings);
    const inBrowser = pLimit(settings().browserPages);
    const inParser = pLimit(LISTINGS_PARSED);

    async function handlePage(request: Request, response: HttpResponse, stopping: AbortSignal): Promise<Handled<Out>> {
      const isGone = response.status >= 400;
      if (request.seeded && !isGone && formatOf(response.body)) return { result: "other-kind", detail: "image" };
      const refusal = isGone ? null : untypedRefusal(response);
      if (refusal) return { result: "rejected", ...refusal };
      const page = request.render && !isGone ? await render(request, response, stopping) : response;
      return "result" in page ? page : { outputs: { pages: [await pageOf(request, page, blobs)] } };
    }

    async function handleListing(request: Request, { body }: HttpResponse): Promise<Handled<Out>> {
      // Sitemaps also list profiles and attachments, to which the miner would not follow a link.
      const follow = (url: string): string | null => (whyUnfollowed(pathOf(url)) ? null : rewritten(url, settings()));
      return { outputs: { "crawl-events": listedEvents(request, await readListing(request.url, body), follow) } };
    }

    function fetchPage(request: Request, stopping: AbortSignal): Promise<Outputs<Out>> {
      return fetcher.fetch<Out>(request, stopping, (response) => handlePage(request, response, stopping));
    }

    return leaseProcessor<"page-requests", Out>(fetcher, 256, async (request, stopping) => {
      if (KINDS[request.kind].listing) {
        return fetcher.fetch<Out>(request, stopping, (response) => inParser(handleListing, request, response));
      }
      if (!request.render) return fetchPage(request, stopping);
      if (await renderer.isAvailable()) return inBrowser(fetchPage, request, stopping);
      if (settings().render === "always") return fetchPage({ ...request, render: false }, stopping);
      const detail = "it is empty until its scripts run";
      return outcomeRecords(request, { result: "failed", reason: "no-browser", detail }, null, Date.now());
    });
  },
});
