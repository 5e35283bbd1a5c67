// An origin's health: backoff after failures, a slower rate under load, and a circuit breaker that gives the origin up
// until the next crawl when it keeps failing or refusing.
import { MAX_DELAY_MS } from "../../../connectors/http/robots.ts";
import type { Reason } from "../../../schemas/reasons.ts";
import type { Outcome } from "../../../schemas/records/crawl.ts";
import { backoffMs, MAX_FAILURES, MAX_LOGINS, MAX_SLOWDOWN, OFFLINE_BACKOFF_MS } from "../policy.ts";
import type { FrontierStore } from "../state/store.ts";
import { type OriginRow, Restriction, type UrlRow } from "../state/tables.ts";

/** A page that fails with one of these may mean that the site now refuses everything. */
const REFUSAL_REASONS: (Reason | null)[] = [
  "forbidden",
  "login-required",
  "rate-limited",
  "server-error",
  "timeout",
  "connection-failed",
  "dns-failure",
  "tls-failure",
];

export function originAfter(before: OriginRow, row: UrlRow, outcome: Outcome, isCurrent: boolean): OriginRow {
  const { kind, result, reason, detail, hostFault, retryAfterMs, at } = outcome;
  const origin = { ...before, lastSentAt: Math.max(before.lastSentAt, outcome.sentAt ?? 0) };
  const backOff = (ms: number): number => Math.max(origin.backoffUntil, at + ms);
  if (result === "offline") return { ...origin, backoffUntil: backOff(OFFLINE_BACKOFF_MS) };
  if (result === "fetched" && kind === "robots") origin.robotsAt = at;
  origin.failures = hostFault ? origin.failures + +isCurrent : 0;
  origin.backoffUntil = backOff(Math.max(hostFault ? backoffMs(origin.failures) : -at, retryAfterMs ?? -at));
  Object.assign(origin, rateAfter(before, outcome));

  const isServed = result === "fetched" || result === "unchanged";
  const isRefused = isCurrent && result !== "retry" && REFUSAL_REASONS.includes(reason);
  if (kind === "page" && isServed) Object.assign(origin, { lastServed: row.id, refusals: 0 });
  if (kind === "page" && isRefused) origin.refusals++;
  if (kind === "probe" && result !== "retry" && !isRefused) origin.refusals = 0;

  const down = (downReason: Reason | null, downDetail: string | null): OriginRow =>
    origin.downReason ? origin : { ...origin, downReason, downDetail };
  if (origin.backoffUntil - at > MAX_DELAY_MS) {
    return down("rate-limited", `${detail}; asked to stay away until ${new Date(origin.backoffUntil).toISOString()}`);
  }
  if (reason === "challenge" && row.restriction !== Restriction.guessed)
    return down(reason, `${detail} at ${row.subject}`);
  if (kind === "probe" && isRefused) return down(reason, `${detail}, even for ${row.subject}, which it had served`);
  if (kind === "robots" && result === "failed" && isCurrent) {
    const isOfHost = /^(private-address|dns-failure|tls-failure|connection-failed)$/.test(reason ?? "");
    return down(isOfHost ? reason : "robots-unreachable", detail);
  }
  const isBroken = origin.failures >= MAX_FAILURES || (origin.refusals >= MAX_LOGINS && !origin.lastServed);
  return isBroken ? down(reason, detail) : origin;
}

/** An error halves the rate, and each good response wins back a tenth. A quick error never lowers the latency. */
function rateAfter(origin: OriginRow, outcome: Outcome): Pick<OriginRow, "latencyMs" | "slowdown"> {
  const isOverloaded = outcome.hostFault || outcome.reason === "server-error";
  const seen = outcome.latencyMs ?? origin.latencyMs;
  const average = Math.round(0.7 * origin.latencyMs + 0.3 * seen);
  return {
    latencyMs: outcome.reason ? Math.max(origin.latencyMs, average) : average,
    slowdown: isOverloaded ? Math.min(origin.slowdown * 2, MAX_SLOWDOWN) : Math.max(1, origin.slowdown * 0.9),
  };
}

export function saveOrigin({ sql }: FrontierStore, origin: OriginRow): void {
  sql(
    `UPDATE origins SET robotsAt = ?, failures = ?, refusals = ?, latencyMs = ?, slowdown = ?, backoffUntil = ?,
       lastSentAt = ?, lastServed = ?, downReason = ?, downDetail = ? WHERE id = ?`,
  ).run(
    ...[origin.robotsAt, origin.failures, origin.refusals, origin.latencyMs, origin.slowdown, origin.backoffUntil],
    ...[origin.lastSentAt, origin.lastServed, origin.downReason, origin.downDetail, origin.id],
  );
}

/** Counts a page that asked for a login. A site that does little else is given up until the user brings cookies. */
export function noteLogin(store: FrontierStore, { site, origin }: UrlRow): void {
  store.sql("UPDATE sites SET logins = logins + 1 WHERE id = ?").run(site);
  const { logins, hasContent } = store.site(site);
  // A forum with open boards may well have a closed one.
  if (logins < MAX_LOGINS * (hasContent ? 10 : 1)) return;
  store
    .sql("UPDATE origins SET downReason = 'login-required', downDetail = ? WHERE id = ? AND downReason IS NULL")
    .run(`${logins} pages asked for a login; --cookies gives gleaner yours`, origin);
}
