// Each kind of request, with all that depends on it: the frontier schedules and counts by this table, and the fetchers
// take from it what to ask for and how to report a failure. outcomes.ts says what each kind's responses mean.
import { HTML, otherKindOf } from "../connectors/http/html.ts";
import type { RequestSpec } from "../connectors/http/http.ts";
import { optOutOf, optOutsIn } from "../connectors/http/opt-outs.ts";
import type { Request, RequestKind } from "../schemas/records/crawl.ts";
import type { Rejection } from "../schemas/records/rejections.ts";
import type { Settings } from "../schemas/settings/index.ts";

/** A lane is a topic of requests, with a stage of its own that fetches them. */
export const LANE_TOPICS = { page: "page-requests", image: "image-requests" } as const;
export type Lane = keyof typeof LANE_TOPICS;
export const LANES = Object.keys(LANE_TOPICS) as Lane[];

interface KindRules {
  /** Stands for the kind in the frontier's cache. */
  code: number;
  lane: Lane;
  /**
   * `content` is stored, and counts against a site's limits. `rules` govern one origin, wherever they redirect to, and
   * are fetched before anything else there. `auxiliary` requests go out when no page is waiting, in this table's order.
   */
  role: "content" | "rules" | "auxiliary";
  /** The kind of the rejection that a failure gives. Without one, a failure is no rejection. */
  rejectedAs?: Rejection["kind"];
  /** Its validators are kept, and a refresh asks for it again with a conditional GET. */
  conditional?: true;
  /** It lists further URLs. `--no-sitemaps` turns it off. */
  listing?: true;
  spec(request: Request, settings: Settings): RequestSpec;
}

/** RFC 9309 has a crawler read at least 500 KiB. */
export const ROBOTS: RequestSpec = { accept: "text/plain,*/*;q=0.1", maxBytes: 500 * 1024, truncate: true };

const TDMREP: RequestSpec = { accept: "application/json,*/*;q=0.1", maxBytes: 256 * 1024 };

/** The sitemap protocol allows 50 MiB and 50,000 URLs. Real ones exceed the second, so only the size is enforced. */
export const LISTING: RequestSpec = {
  accept: "application/xml,text/xml,application/rss+xml,application/atom+xml,*/*;q=0.5",
  maxBytes: 64 * 1024 * 1024,
};

/** A seed may turn out to be an image, a feed or a sitemap. */
const pageSpec = ({ seeded }: Request): RequestSpec => (seeded ? { ...HTML, check: otherKindOf } : HTML);

const imageSpec = (_: Request, { maxImageMegabytes, ignoreOptOut }: Settings): RequestSpec => ({
  // WebP and AVIF go unnamed, because a CDN that sees them sends its own conversion instead of the original.
  accept: "image/jpeg,image/png,image/gif,image/*;q=0.8,*/*;q=0.5",
  maxBytes: Math.round(maxImageMegabytes * 1e6),
  check: ({ headers }) => optOutOf("image", optOutsIn(Object.entries(headers), ignoreOptOut)),
});

/** A sitemap or a feed that a site names and does not serve may hide pages, so it is rejected as a page. */
const LISTS_URLS = { lane: "page", role: "auxiliary", rejectedAs: "page", conditional: true, listing: true } as const;

export const KINDS: Record<RequestKind, KindRules> = {
  page: { code: 0, lane: "page", role: "content", rejectedAs: "page", conditional: true, spec: pageSpec },
  image: { code: 1, lane: "image", role: "content", rejectedAs: "image", spec: imageSpec },
  robots: { code: 2, lane: "page", role: "rules", spec: () => ROBOTS },
  tdmrep: { code: 3, lane: "page", role: "rules", spec: () => TDMREP },
  probe: { code: 6, lane: "page", role: "auxiliary", spec: pageSpec },
  feed: { code: 5, ...LISTS_URLS, spec: () => LISTING },
  sitemap: { code: 4, ...LISTS_URLS, spec: () => LISTING },
};

export function kindsWhere(test: (rules: KindRules) => unknown): RequestKind[] {
  return (Object.keys(KINDS) as RequestKind[]).filter((kind) => test(KINDS[kind]));
}
