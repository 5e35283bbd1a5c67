import type { Outcome } from "../../schemas/records/crawl.ts";
import type { Discovery } from "./discovery.ts";
import { backoffMs, MAX_FAILURES, MAX_HOLD_MS, OFFLINE_REST_MS } from "./policy.ts";
import type { FrontierStore } from "./store.ts";
import { FIRST_RANK, KINDS, type OriginRow, State, type UrlRow } from "./tables.ts";

/** Folds what became of one request. The first outcome of a try wins, and a success is never too late. */
export function foldOutcome(store: FrontierStore, discovery: Discovery, outcome: Outcome): void {
  const row = store.find(discovery.site, outcome.kind, outcome.subject);
  if (!row) return;
  discovery.touch(row.origin);
  const isCurrent = row.state <= State.delayed && row.step === outcome.step;
  if (outcome.sentAt !== null) saveOrigin(store, judgeOrigin(store.origin(row.origin), outcome, isCurrent));
  if (outcome.result === "fetched") markFetched(store, row, outcome.at);
  else if (isCurrent) saveUrl(store, { ...moveOn(store, discovery, row, outcome), step: row.step + 1 });
  if (outcome.robotsTxt !== null) store.sql("REPLACE INTO robots VALUES (?, ?)").run(row.origin, outcome.robotsTxt);
}

export function markFetched(store: FrontierStore, row: UrlRow, at: number): void {
  const isNew = row.state !== State.fetched;
  if (isNew) saveUrl(store, { ...row, state: State.fetched, step: row.step + 1 });
  store
    .sql("UPDATE sites SET pages = pages + ?, images = images + ?, lastFetchAt = max(lastFetchAt, ?) WHERE id = ?")
    .run(+(isNew && row.kind === KINDS.page), +(isNew && row.kind === KINDS.image), at, row.site);
}

/** The URL after a try that did not fetch it. */
function moveOn(store: FrontierStore, discovery: Discovery, row: UrlRow, outcome: Outcome): UrlRow {
  const { kind, result, location, reason, detail, at } = outcome;
  const hopTo = (hop: string): UrlRow => {
    // A robots.txt speaks for the origin that was asked, wherever it is served from.
    const origin = kind === "robots" ? row.origin : discovery.origin(hop);
    discovery.touch(origin);
    return { ...row, hop, origin, state: State.waiting, notBefore: 0 };
  };
  if (result === "offline") return row;
  if (result === "retry") {
    return { ...row, state: State.delayed, retries: row.retries + 1, notBefore: at + backoffMs(row.retries + 1) };
  }
  if (result === "redirect" && location) {
    const redirects = row.redirects + 1;
    if (reason !== "redirected") return { ...hopTo(location), redirects };
    const inherited = { depth: row.depth, first: row.rank === FIRST_RANK, seeded: !!row.seeded, redirects };
    discovery.link(row.id, [{ target: discovery.add({ kind, url: location, ...inherited }), free: true }]);
    return { ...row, state: State.redirected };
  }
  if (row.fallback) return { ...hopTo(row.fallback), fallback: null, retries: 0, redirects: 0 };
  if (row.seeded)
    store.sql("UPDATE sites SET seedReason = ?, seedDetail = ? WHERE id = ?").run(reason, detail, row.site);
  return { ...row, state: result === "failed" ? State.failed : State.rejected };
}

/** The origin after a request to it: rested if the fault is its own, and left for the next crawl if that goes on. */
function judgeOrigin(before: OriginRow, outcome: Outcome, isCurrent: boolean): OriginRow {
  const { kind, result, reason, detail, hostFault, retryAfterMs, at } = outcome;
  const origin = { ...before, lastSentAt: Math.max(before.lastSentAt, outcome.sentAt ?? 0) };
  const rest = (ms: number): number => Math.max(origin.holdUntil, at + ms);
  if (result === "offline") return { ...origin, holdUntil: rest(OFFLINE_REST_MS) };
  if (result === "fetched" && kind === "robots") origin.robotsAt = at;
  if (result === "fetched" && kind === "page") origin.servedPages = 1;
  origin.failures = hostFault ? origin.failures + +isCurrent : 0;
  origin.holdUntil = rest(Math.max(hostFault ? backoffMs(origin.failures) : -at, retryAfterMs ?? -at));

  if (origin.holdUntil - at > MAX_HOLD_MS) {
    const downDetail = `${detail}; asked to stay away until ${new Date(origin.holdUntil).toISOString()}`;
    return origin.downReason ? origin : { ...origin, downReason: "rate-limited", downDetail };
  }
  if (kind === "robots" && result === "failed" && isCurrent) {
    const isOfHost = /^(private-address|dns-failure|tls-failure|connection-failed)$/.test(reason ?? "");
    return { ...origin, downReason: isOfHost ? reason : "robots-unreachable", downDetail: detail };
  }
  return origin.failures >= MAX_FAILURES ? { ...origin, downReason: reason, downDetail: detail } : origin;
}

function saveOrigin(store: FrontierStore, origin: OriginRow): void {
  store
    .sql(
      `UPDATE origins SET robotsAt = :robotsAt, failures = :failures, holdUntil = :holdUntil, lastSentAt = :lastSentAt,
         servedPages = :servedPages, downReason = :downReason, downDetail = :downDetail WHERE id = :id`,
    )
    .run(origin);
}

function saveUrl(store: FrontierStore, row: UrlRow): void {
  store
    .sql(
      `UPDATE urls SET hop = :hop, fallback = :fallback, origin = :origin, state = :state, step = :step,
         retries = :retries, redirects = :redirects, notBefore = :notBefore WHERE id = :id`,
    )
    .run(row);
}
