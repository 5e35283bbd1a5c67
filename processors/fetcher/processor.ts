import type { Blobs } from "../../connectors/blobs/blobs.ts";
import { HTML, untypedRefusal } from "../../connectors/http/html.ts";
import { eachRecord, type Processor } from "../../runtime/processor.ts";
import { abandon, type Visitor } from "../../runtime/visitor.ts";
import { pageOf } from "./page.ts";

export interface FetcherNeeds {
  visitor: Visitor;
  blobs: Blobs;
}

type Out = "pages" | "rejections" | "crawl-events";

/** Serves leases for pages and for robots.txt. */
export function createFetcher({ visitor, blobs }: FetcherNeeds): Processor<"page-requests", Out> {
  return {
    concurrency: 256,
    process: eachRecord<"page-requests", Out>(({ value: request }, stopping) =>
      visitor.serve<"pages">(
        request,
        HTML,
        stopping,
        async (answer) => untypedRefusal(answer) ?? { pages: [await pageOf(request, answer, blobs)] },
      ),
    ),
    abandon: ({ value: request }, error) => abandon(request, error),
  };
}
