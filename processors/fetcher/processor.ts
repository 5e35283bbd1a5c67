import pLimit from "p-limit";
import type { Blobs } from "../../connectors/blobs/blobs.ts";
import { HTML, otherKindOf, untypedRefusal } from "../../connectors/http/html.ts";
import type { Answer } from "../../connectors/http/http.ts";
import { formatOf } from "../../connectors/images/format.ts";
import { eachRecord, type Outputs, type Processor } from "../../runtime/processor.ts";
import { account } from "../../runtime/visitor/accounts.ts";
import { abandon, type Keep, type Visitor } from "../../runtime/visitor.ts";
import type { Request } from "../../schemas/records/crawl.ts";
import { rewritten } from "../../schemas/url-rewrites.ts";
import { LISTING, listedEvents, readListing } from "./listings.ts";
import { pageOf } from "./page.ts";
import { type RenderNeeds, rendered } from "./rendering.ts";
import { Subrequests } from "./subrequests.ts";

export interface FetcherNeeds extends Omit<RenderNeeds, "subrequests"> {
  visitor: Visitor;
  blobs: Blobs;
  /** Whether the miner would follow a link to this URL. Sitemaps list profiles and attachments too. */
  follows(url: string): boolean;
}

type Out = "pages" | "rejections" | "crawl-events";

/** Sitemaps are large, so only a few are held in memory at once. */
const LISTINGS_PARSED = 2;

/** Serves every lease but those for images. */
export function createFetcher(needs: FetcherNeeds): Processor<"page-requests", Out> {
  const { visitor, blobs, settings, renderer, follows } = needs;
  const rendering = { ...needs, subrequests: new Subrequests(visitor, settings) };
  const inBrowser = pLimit(settings().browserPages);
  const inParser = pLimit(LISTINGS_PARSED);

  async function keepPage(request: Request, answer: Answer, stopping: AbortSignal): ReturnType<Keep<Out>> {
    const isGone = answer.status >= 400;
    if (request.seeded && !isGone && formatOf(answer.body)) return { result: "other-kind", detail: "image" };
    const refusal = isGone ? null : untypedRefusal(answer);
    if (refusal) return refusal;
    const page = request.render && !isGone ? await rendered(rendering, request, answer, stopping) : answer;
    return "result" in page ? page : { pages: [await pageOf(request, page, blobs)] };
  }

  async function keepListing(request: Request, { body }: Answer): Promise<Outputs<Out>> {
    const follow = (url: string): string | null => (follows(url) ? rewritten(url, settings()) : null);
    return { "crawl-events": listedEvents(request, await readListing(request.url, body), follow) };
  }

  function servePage(request: Request, stopping: AbortSignal): Promise<Outputs<Out>> {
    const wanted = request.seeded ? { ...HTML, check: otherKindOf } : HTML;
    return visitor.serve<Out>(request, wanted, stopping, (answer) => keepPage(request, answer, stopping));
  }

  async function serve(request: Request, stopping: AbortSignal): Promise<Outputs<Out>> {
    if (request.kind === "sitemap" || request.kind === "feed") {
      return visitor.serve<Out>(request, LISTING, stopping, (answer) => inParser(() => keepListing(request, answer)));
    }
    if (!request.render) return servePage(request, stopping);
    if (await renderer.isAvailable()) return inBrowser(() => servePage(request, stopping));
    if (settings().render === "always") return servePage({ ...request, render: false }, stopping);
    const detail = "it is empty until its scripts run";
    return account(request, { result: "failed", reason: "no-browser", detail }, null, Date.now());
  }

  return {
    concurrency: 256,
    process: eachRecord<"page-requests", Out>(({ value }, stopping) => serve(value, stopping)),
    abandon: ({ value: request }, error) => abandon(request, error),
  };
}
