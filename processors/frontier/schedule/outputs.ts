import { MAX_REDIRECTS } from "../../../connectors/http/status.ts";
import { outcomeRecords } from "../../../fetching/outcomes.ts";
import type { Lane } from "../../../fetching/request-kinds.ts";
import { KINDS, LANE_TOPICS } from "../../../fetching/request-kinds.ts";
import type { Outputs } from "../../../runtime/processor.ts";
import { type CrawlEvent, crawlEvent, type Request, type RequestKind } from "../../../schemas/records/crawl.ts";
import type { FilterResult } from "../filters/url-filter.ts";
import { Restriction, type UrlRow } from "../state/tables.ts";

export type FrontierTopic = (typeof LANE_TOPICS)[Lane] | "rejections" | "crawl-events";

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
    return this.outputs[LANE_TOPICS[lane]];
  }

  lease(row: UrlRow, terms: Terms, retries: number): void {
    const rest = {
      url: row.currentUrl ?? row.subject,
      retried: row.retries > 0,
      redirectsLeft: Math.max(0, MAX_REDIRECTS - row.redirects),
      retriesLeft: Math.max(0, retries - row.retries),
    };
    // Spreading them into a new object costs ten times as much.
    this.requests(KINDS[terms.kind].lane).push(Object.assign(rest, terms, attemptAt(row)));
  }

  /** Gives a URL its outcome without a request. */
  refuse(site: string, kind: RequestKind, row: UrlRow, refusal: FilterResult, at: number): void {
    const records = outcomeRecords({ site, kind, ...attemptAt(row) }, refusal, null, at);
    this.outputs.rejections.push(...(records.rejections ?? []));
    this.outputs["crawl-events"].push(...(records["crawl-events"] ?? []));
  }

  notify(site: string, event: Partial<Pick<CrawlEvent, "robotsExpired" | "filters">>): void {
    this.outputs["crawl-events"].push(crawlEvent(site, event));
  }
}

function attemptAt(row: UrlRow): Pick<Request, "subject" | "step" | "seeded" | "guessed" | "hasFallback"> {
  const { subject, step, seeded, restriction, fallback } = row;
  const guessed = restriction === Restriction.guessed;
  return { subject, step, seeded: !!seeded, guessed, hasFallback: fallback !== null };
}
