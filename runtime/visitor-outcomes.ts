import { isSuccess, statusRefusal } from "../connectors/http/faults.ts";
import type { Answer, Wanted } from "../connectors/http/http.ts";
import { isRedirect, redirectTarget } from "../connectors/http/redirects.ts";
import type { Reason, Refusal } from "../schemas/reasons/index.ts";
import { crawlEvent, type Outcome, type Request } from "../schemas/records/crawl.ts";
import { siteOf, urlKey } from "../schemas/url.ts";
import type { Outputs } from "./processor.ts";

/** What a visit came to: an outcome, less what the lease and the clock supply. */
export type Finding = Pick<Outcome, "result"> &
  Partial<Pick<Outcome, "reason" | "detail" | "location" | "hostFault" | "retryAfterMs" | "robotsTxt">>;

export type Accounts = Outputs<"rejections" | "crawl-events">;

/** The least that RFC 9309 lets a crawler read. */
const MAX_ROBOTS_BYTES = 500 * 1024;

export const ROBOTS: Wanted = { accept: "text/plain,*/*;q=0.1", maxBytes: MAX_ROBOTS_BYTES, truncate: true };

const HOST_FAULTS: Reason[] = ["connection-failed", "dns-failure", "timeout", "rate-limited"];
const HOST_FAULT_STATUSES = [502, 503, 504];
/** Trying again at once cannot help, but a new setting or certificate can before the next crawl. */
const UNTIL_NEXT_CRAWL: Reason[] = ["private-address", "tls-failure"];

export function judgeRefusal(request: Request, { reason, detail }: Refusal): Finding {
  if (UNTIL_NEXT_CRAWL.includes(reason)) return { result: "failed", reason, detail };
  const hostFault = HOST_FAULTS.includes(reason);
  // A robots.txt that cannot be read may forbid anything, so it is never written off.
  const passing = hostFault || reason === "server-error" || request.kind === "robots";
  if (!passing) return { result: "rejected", reason, detail };
  return { result: request.retriesLeft > 0 ? "retry" : "failed", reason, detail, hostFault };
}

/** Null when the answer is the page or image itself. */
export function judgeAnswer(request: Request, answer: Answer): Finding | null {
  const { status } = answer;
  if (isRedirect(status)) return judgeRedirect(request, answer);
  if (request.kind === "robots") {
    if (isSuccess(status)) return { result: "fetched", robotsTxt: robotsText(answer.body) };
    if (status >= 400 && status < 500 && status !== 429) return { result: "fetched", robotsTxt: "" };
  }
  const refusal = statusRefusal(status);
  if (!refusal) return null;
  const finding = judgeRefusal(request, refusal);
  if (finding.result === "rejected") return finding;
  const hostFault = finding.hostFault || HOST_FAULT_STATUSES.includes(status);
  return { ...finding, hostFault, retryAfterMs: retryAfterMs(answer) };
}

function judgeRedirect(request: Request, answer: Answer): Finding {
  const location = redirectTarget(request.url, answer, request.redirectsLeft);
  if (typeof location !== "string") {
    return request.kind === "robots" ? { result: "fetched", robotsTxt: "" } : judgeRefusal(request, location);
  }
  if (request.kind !== "page") return { result: "redirect", location };
  const detail = `redirects to ${location}`;
  if (siteOf(location) !== request.site) return { result: "rejected", reason: "off-site", detail, location };
  if (urlKey(location) === urlKey(request.subject)) return { result: "redirect", location };
  return { result: "redirect", reason: "redirected", detail, location };
}

function robotsText(body: Buffer): string {
  // Each byte that is not UTF-8 grows to three, so the limit is applied again to what will be stored.
  const text = Buffer.from(new TextDecoder().decode(body));
  if (Math.max(body.length, text.length) < MAX_ROBOTS_BYTES) return text.toString();
  // Half a rule would allow or forbid more than the whole one.
  const start = text.subarray(0, MAX_ROBOTS_BYTES);
  return start.toString("utf8", 0, Math.max(start.lastIndexOf("\n"), start.lastIndexOf("\r")) + 1);
}

const MAX_RETRY_AFTER_MS = 2 ** 31 - 1;

/** A date is measured against the server's own clock where it gives one, since ours may differ. */
function retryAfterMs({ headers, fetchedAt }: Answer): number | null {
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

function outcomeOf(request: Request, finding: Finding, sentAt: number, at: number): Outcome {
  const { kind, subject, step } = request;
  const blank = { reason: null, detail: null, location: null, hostFault: false, retryAfterMs: null, robotsTxt: null };
  return { kind, subject, step, ...blank, ...finding, sentAt, at };
}

/** The one outcome of a lease, with a rejection when this is the last word on its subject. */
export function account(request: Request, finding: Finding, sentAt: number, at: number): Accounts {
  const { kind, site, subject: url } = request;
  const outcome = outcomeOf(request, finding, sentAt, at);
  const events = { "crawl-events": [crawlEvent(site, { outcome })] };
  const { result, reason, detail } = outcome;
  if (!reason || result === "retry" || result === "offline" || kind === "robots" || request.hasFallback) return events;
  return { rejections: [{ kind, site, url, reason, detail: detail ?? "", fetchedAt: at, generation: 0 }], ...events };
}

/** Ends a lease that became a dead letter, so that the frontier does not wait for it. The dead letter names the URL. */
export function abandon(request: Request, error: string, at: number = Date.now()): Outputs<"crawl-events"> {
  const outcome = outcomeOf(request, { result: "failed", reason: "dead-letter", detail: error }, at, at);
  return { "crawl-events": [crawlEvent(request.site, { outcome })] };
}
