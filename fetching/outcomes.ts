// What an HTTP response or error means for a lease: fetched, redirected, to be retried, or given up. It does no I/O.
import { challengeIn, isLoginUrl } from "../connectors/http/challenges.ts";
import { OTHER_KINDS } from "../connectors/http/html.ts";
import type { HttpResponse } from "../connectors/http/http.ts";
import { tdmRulesIn } from "../connectors/http/opt-outs.ts";
import type { RobotsRules } from "../connectors/http/robots.ts";
import { MAX_DELAY_MS } from "../connectors/http/robots.ts";
import { isRedirect, isSuccess, redirectTarget, statusRefusal } from "../connectors/http/status.ts";
import type { Outputs } from "../runtime/processor.ts";
import type { Reason, Refusal } from "../schemas/reasons.ts";
import type { Request } from "../schemas/records/crawl.ts";
import { crawlEvent, type Outcome } from "../schemas/records/crawl.ts";
import { siteOf, urlKey } from "../schemas/url.ts";
import { KINDS, ROBOTS } from "./request-kinds.ts";

const HOST_FAULTS: Reason[] = ["connection-failed", "dns-failure", "timeout", "rate-limited"];
const HOST_FAULT_STATUSES = [502, 503, 504];
/** Trying again at once cannot help, but a new setting, certificate or cookie can before the next crawl. */
const UNTIL_NEXT_CRAWL: Reason[] = ["private-address", "tls-failure", "challenge"];

export function classifyRefusal(request: Request, { reason, detail }: Refusal): FetchResult {
  if (reason === "not-html" && OTHER_KINDS.includes(detail)) return { result: "other-kind", detail };
  // Many sites answer a guessed URL with an error or not at all, which says nothing of their pages.
  if (request.guessed && reason !== "rate-limited") return { result: "rejected", reason, detail };
  if (UNTIL_NEXT_CRAWL.includes(reason)) return { result: "failed", reason, detail };
  const hostFault = HOST_FAULTS.includes(reason);
  // A robots.txt that cannot be read may forbid anything, so it is always retried.
  const isTransient = hostFault || reason === "server-error" || reason === "render-failed" || request.kind === "robots";
  if (!isTransient) return { result: "rejected", reason, detail };
  return { result: request.retriesLeft > 0 ? "retry" : "failed", reason, detail, hostFault };
}

/** Null when the response is to be stored: it has the content, or confirms that a stored page is gone. */
export function classifyResponse(request: Request, response: HttpResponse): FetchResult | null {
  const { status } = response;
  const challenge = challengeIn(response);
  if (challenge) return { ...classifyRefusal(request, challenge), retryAfterMs: retryAfterMs(response) };
  if (isRedirect(status)) return classifyRedirect(request, response);
  if (status === 304 && request.version) return { result: "unchanged" };
  if (isSuccess(status) && request.kind === "probe") return { result: "fetched" };
  if (isSuccess(status) && request.kind === "tdmrep") {
    const rules = tdmRulesIn(new TextDecoder().decode(response.body));
    return { result: "fetched", tdmRules: rules.length > 0 ? JSON.stringify(rules) : null };
  }
  const robotsTxt = request.kind === "robots" ? robotsTextOf(response) : null;
  if (robotsTxt !== null) return { result: "fetched", robotsTxt };
  const refusal = statusRefusal(status);
  if (!refusal) return null;
  if (refusal.reason === "not-found" && request.kind === "page" && request.revisit) {
    // A site that is being moved answers 404 for a moment, so it takes a second one to delete a page's posts.
    return status === 410 || request.retried ? null : { result: "retry", ...refusal };
  }
  const result = classifyRefusal(request, refusal);
  if (result.result === "rejected") return { ...result, retryAfterMs: retryAfterMs(response) };
  const hostFault = result.hostFault || HOST_FAULT_STATUSES.includes(status);
  return { ...result, hostFault, retryAfterMs: retryAfterMs(response) };
}

export function classifyRedirect(request: Request, response: HttpResponse): FetchResult {
  const location = redirectTarget(request.url, response, request.redirectsLeft);
  if (typeof location !== "string") {
    return request.kind === "robots" ? { result: "fetched", robotsTxt: "" } : classifyRefusal(request, location);
  }
  const detail = `redirects to ${location}`;
  if (request.kind !== "robots" && isLoginUrl(location) && !isLoginUrl(request.url)) {
    return { result: "rejected", reason: "login-required", detail };
  }
  if (request.kind === "probe") return { result: "fetched" };
  // Many sites send whatever they do not have to their front page, or to another site.
  if (request.guessed && !(siteOf(location) === siteOf(request.url) && /tdmrep|sitemap/i.test(location))) {
    return { result: "rejected", reason: "not-found", detail };
  }
  if (request.kind !== "page") return { result: "redirect", location };
  if (siteOf(location) !== request.site) return { result: "rejected", reason: "off-site", detail, location };
  if (urlKey(location) === urlKey(request.subject)) return { result: "redirect", location };
  return { result: "redirect", reason: "redirected", detail, location };
}

/** Null if the server failed. Any other error status means that there are no rules, as RFC 9309 says. */
export function robotsTextOf({ status, body }: HttpResponse): string | null {
  if (!isSuccess(status)) return status >= 400 && status < 500 && status !== 429 ? "" : null;
  // Each byte that is not UTF-8 grows to three, so the limit is applied again to what will be stored.
  const text = Buffer.from(new TextDecoder().decode(body));
  if (Math.max(body.length, text.length) < ROBOTS.maxBytes) return text.toString();
  // Half a rule would allow or forbid more than the whole one.
  const start = text.subarray(0, ROBOTS.maxBytes);
  return start.toString("utf8", 0, Math.max(start.lastIndexOf("\n"), start.lastIndexOf("\r")) + 1);
}

/** Why the robots.txt at `robots` rules out a URL, which the detail calls `shownAs`, or null. */
export function robotsRefusal(rules: RobotsRules, robots: string, url: string, shownAs = url): Refusal | null {
  const reason = "robots-disallowed";
  if (!rules.allows(url)) return { reason, detail: `${robots} forbids ${shownAs}` };
  if (rules.crawlDelayMs <= MAX_DELAY_MS) return null;
  return { reason, detail: `${robots} asks for ${rules.crawlDelayMs / 1000} s between requests` };
}

const MAX_RETRY_AFTER_MS = 2 ** 31 - 1;

/** A date is measured against the server's own clock where it gives one, since ours may differ. */
function retryAfterMs({ headers, fetchedAt }: HttpResponse): number | null {
  const value = headers["retry-after"]?.trim() ?? "";
  const ms = /^\d+(\.\d+)?$/.test(value)
    ? Math.ceil(Number(value) * 1000)
    : httpDate(value) - (httpDate(headers.date ?? "") || fetchedAt);
  return Number.isNaN(ms) ? null : Math.min(Math.max(ms, 0), MAX_RETRY_AFTER_MS);
}

/** `Date.parse` finds a date in almost any text, and takes one with no zone for local time. HTTP dates are GMT. */
function httpDate(text: string): number {
  if (!/\d\d:\d\d:\d\d/.test(text)) return Number.NaN;
  return Date.parse(/:\d\d \d{4}$/.test(text) ? `${text} GMT` : text);
}

/** An outcome without the fields that the lease and the clock supply. */
export type FetchResult = Pick<Outcome, "result"> &
  Partial<Omit<Outcome, "kind" | "subject" | "step" | "sentAt" | "at">>;

export type OutcomeRecords = Outputs<"rejections" | "crawl-events">;

type Attempt = Pick<Request, "site" | "kind" | "subject" | "step" | "seeded" | "guessed" | "hasFallback">;

const BLANK = {
  reason: null,
  detail: null,
  location: null,
  hostFault: false,
  retryAfterMs: null,
  robotsTxt: null,
  tdmRules: null,
  version: null,
  latencyMs: null,
};

/** The event that tells the frontier of one attempt, with a rejection if the URL will not be tried again. */
export function outcomeRecords(
  attempt: Attempt,
  fetched: FetchResult,
  sentAt: number | null,
  at: number,
): OutcomeRecords {
  const { site, subject, step } = attempt;
  const outcome: Outcome = { kind: attempt.kind, subject, step, ...BLANK, ...fetched, sentAt, at };
  const events = { "crawl-events": [crawlEvent(site, { outcome })] };
  const { result, reason, detail } = outcome;
  const kind = attempt.kind === "image" && attempt.seeded ? "seeded-image" : KINDS[attempt.kind].rejectedAs;
  if (!reason || !kind || result === "retry" || result === "offline" || attempt.guessed || attempt.hasFallback) {
    return events;
  }
  const rejection = { kind, site, url: subject, reason, detail: detail ?? "", fetchedAt: at, generation: 0 };
  return { rejections: [rejection], ...events };
}
