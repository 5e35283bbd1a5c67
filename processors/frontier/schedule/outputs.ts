import { MAX_REDIRECTS } from "../../../connectors/http/redirects.ts";
import { outcomeRecords } from "../../../fetching/outcomes.ts";
import type { Outputs } from "../../../runtime/processor.ts";
import { type CrawlEvent, crawlEvent, type Request, type RequestKind } from "../../../schemas/records/crawl.ts";
import type { FilterResult } from "../filters/url-filter.ts";
import { type Lane, laneOf } from "../policy.ts";
import { Restriction, type UrlRow } from "../state/tables.ts";

export const REQUEST_TOPICS = { page: "page-requests", image: "image-requests" } as const;

export type FrontierTopic = (typeof REQUEST_TOPICS)[Lane] | "rejections" | "crawl-events";

type Terms = Pick<Request, "site" | "kind" | "gapMs" | "epoch" | "deadline" | "render" | "version" | "revisit">;

/** What the scheduler emits in one tick. */
export class TickOutputs {
  readonly outputs: Required<Outputs<FrontierTopic>> = {
    "page-requests": [],
    "image-requests": [],
    rejections: [],
    "crawl-events": [],
  };

  requests(lane: Lane): Request[] {
    return this.outputs[REQUEST_TOPICS[lane]];
  }

  lease(row: UrlRow, terms: Terms, retries: number): void {
    const rest = {
      url: row.currentUrl ?? row.subject,
      retried: row.retries > 0,
      redirectsLeft: Math.max(0, MAX_REDIRECTS - row.redirects),
      retriesLeft: Math.max(0, retries - row.retries),
    };
    // Spreading them into a new object costs ten times as much.
    this.requests(laneOf(terms.kind)).push(Object.assign(rest, terms, attemptAt(row)));
  }

  /** Settles a URL without asking its host. */
  refuse(site: string, kind: RequestKind, row: UrlRow, refusal: FilterResult, at: number): void {
    const accounts = outcomeRecords({ site, kind, ...attemptAt(row) }, refusal, null, at);
    this.outputs.rejections.push(...(accounts.rejections ?? []));
    this.outputs["crawl-events"].push(...(accounts["crawl-events"] ?? []));
  }

  notify(site: string, event: Partial<Pick<CrawlEvent, "robotsExpired" | "filters">>): void {
    this.outputs["crawl-events"].push(crawlEvent(site, event));
  }
}

function attemptAt(row: UrlRow): Pick<Request, "subject" | "step" | "seeded" | "guessed" | "hasFallback"> {
  const { subject, step, seeded, restriction, fallback } = row;
  return {
    subject,
    step,
    seeded: !!seeded,
    guessed: restriction === Restriction.guessed,
    hasFallback: fallback !== null,
  };
}
