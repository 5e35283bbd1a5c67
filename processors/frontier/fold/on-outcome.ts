import { tdmrepUrl } from "../../../connectors/http/opt-outs.ts";
import { withoutSitemaps } from "../../../connectors/http/robots.ts";
import { idOf } from "../../../schemas/ids.ts";
import type { Outcome } from "../../../schemas/records/crawl.ts";
import { addScope } from "../filters/scope.ts";
import { trapReason } from "../filters/traps.ts";
import { backoffMs } from "../policy.ts";
import type { FrontierStore } from "../state/store.ts";
import {
  AFRESH,
  AGAIN_RANK,
  FIRST_RANK,
  KINDS,
  type OriginRow,
  Restriction,
  State,
  type UrlRow,
} from "../state/tables.ts";
import type { Discovery } from "./discovery.ts";
import { afterSitemap, saveVersion, takeUp } from "./on-recrawl.ts";
import { noteLogin, originAfter, saveOrigin } from "./origin-health.ts";

/** Folds what became of one request. The first outcome of a try wins, and a first success is never too late. */
export function foldOutcome(store: FrontierStore, discovery: Discovery, outcome: Outcome): void {
  const { kind, result } = outcome;
  const row = store.find(discovery.site, kind, outcome.subject);
  if (!row) return;
  discovery.touch(row.origin);
  const isCurrent = row.state <= State.delayed && row.step === outcome.step;
  if (outcome.sentAt !== null) {
    const before = store.origin(row.origin);
    const after = originAfter(before, row, outcome, isCurrent);
    saveOrigin(store, after);
    watchRefusals(store, discovery, before, after);
  }
  if (result === "fetched" || result === "unchanged") {
    markFetched(store, row, outcome.at, isCurrent);
    saveVersion(store, row, outcome);
  } else if (isCurrent) {
    saveUrl(store, moveOn(store, discovery, row, outcome), row.step + 1);
  }
  if (outcome.robotsTxt !== null) saveRobots(store, discovery, row.origin, outcome.robotsTxt);
  if (!isCurrent || result === "retry" || result === "redirect" || result === "offline") return;
  if (kind === "sitemap") afterSitemap(store, discovery, row, outcome);
  if (kind === "tdmrep") {
    saveRules(store, row.origin, store.rulesOf(row.origin)?.text ?? "", outcome.tdmRules ?? null, outcome.at);
  }
}

const MARK_FETCHED = `UPDATE urls SET state = ${State.fetched}, step = step + 1, stored = 1 WHERE id = ?`;

/** Only the first time counts for the site. Without `isCurrent`, a URL that has been stored stays as it is. */
export function markFetched({ sql }: FrontierStore, row: UrlRow, at: number, isCurrent = false): void {
  if (isCurrent || !row.stored) sql(MARK_FETCHED).run(row.id);
  const gained = (kind: number): number => +(!row.stored && row.kind === kind);
  sql("UPDATE sites SET pages = pages + ?, images = images + ?, lastFetchAt = max(lastFetchAt, ?) WHERE id = ?").run(
    gained(KINDS.page),
    gained(KINDS.image),
    at,
    row.site,
  );
}

/** `tdmRules` is null until the origin's tdmrep.json is read. */
function saveRules(
  { sql }: FrontierStore,
  origin: number,
  text: string,
  tdmRules: string | null,
  at: number | null,
): void {
  sql("REPLACE INTO robots VALUES (?, ?, ?)").run(origin, text, tdmRules);
  const digest = idOf(withoutSitemaps(text), tdmRules ?? "");
  sql("UPDATE origins SET tdmrepAt = ?, rules = ? WHERE id = ?").run(at, digest, origin);
}

/** tdmrep.json is read after each robots.txt, which may forbid it. New rules may allow what the old did not. */
function saveRobots(store: FrontierStore, discovery: Discovery, origin: number, text: string): void {
  const earlier = store.rulesOf(origin);
  saveRules(store, origin, text, null, null);
  const url = tdmrepUrl(store.origin(origin).name);
  const id = discovery.add({ kind: "tdmrep", url, depth: 0, restriction: Restriction.guessed });
  if (!earlier) return;
  store.sql(`UPDATE urls SET ${AFRESH}, currentUrl = NULL, redirects = 0 WHERE id = ?`).run(id);
  if (earlier.text !== text || earlier.tdmRules) takeUp(store, discovery, State.setAside);
}

/** While pages are being turned away, a probe stands ready to tell a few closed pages from a closed site. */
function watchRefusals(store: FrontierStore, discovery: Discovery, before: OriginRow, after: OriginRow): void {
  if (before.refusals === 0 && after.refusals > 0 && after.lastServed) {
    const { subject, currentUrl } = store.url(after.lastServed);
    const id = discovery.add({ kind: "probe", url: currentUrl ?? subject, depth: 0 });
    store.sql(`UPDATE urls SET ${AFRESH}, rank = ${AGAIN_RANK} WHERE id = ?`).run(id);
  }
  if (before.refusals > 0 && after.refusals === 0) store.dropProbes(after.id);
}

/** The URL after a try that did not fetch it. */
function moveOn(store: FrontierStore, discovery: Discovery, row: UrlRow, outcome: Outcome): UrlRow {
  const { kind, result, location, reason, detail, at } = outcome;
  const hopTo = (currentUrl: string): UrlRow => {
    // These two speak for the origin that was asked, wherever they are served from.
    const origin = kind === "robots" || kind === "tdmrep" ? row.origin : discovery.origin(currentUrl);
    discovery.touch(origin);
    return { ...row, currentUrl, origin, state: State.waiting, notBefore: 0 };
  };
  if (result === "offline") return row;
  if (result === "retry") {
    return { ...row, state: State.delayed, retries: row.retries + 1, notBefore: at + backoffMs(row.retries + 1) };
  }
  if (result === "other-kind") {
    discovery.add({ kind: detail === "image" ? detail : "feed", url: row.subject, depth: 0, seeded: true });
    return { ...row, state: State.redirected };
  }
  if (result === "redirect" && location) {
    const redirects = row.redirects + 1;
    if (reason !== "redirected") return { ...hopTo(location), redirects };
    const { depth, restriction, duplicateRun } = row;
    const inherited = {
      depth,
      restriction,
      duplicateRun,
      first: row.rank <= FIRST_RANK,
      seeded: !!row.seeded,
      redirects,
    };
    if (row.seeded) addScope(store.sql, row.site, location);
    discovery.link(row.id, [{ target: discovery.add({ kind, url: location, ...inherited }), free: true }]);
    return { ...row, state: State.redirected };
  }
  if (row.fallback) return { ...hopTo(row.fallback), fallback: null, retries: 0, redirects: 0 };
  if (row.seeded) {
    store.sql("UPDATE sites SET seedReason = ?, seedDetail = ? WHERE id = ?").run(reason, detail, row.site);
  }
  if (result === "set-aside")
    return { ...row, state: isOverruled(store, row, reason) ? State.waiting : State.setAside };
  if (result === "failed") return { ...row, state: State.failed };
  if (kind === "page" && reason === "login-required") noteLogin(store, row);
  const isDenied = row.kind <= KINDS.image && (reason === "forbidden" || reason === "login-required");
  return { ...row, state: isDenied ? State.denied : State.rejected };
}

/** Whether a better link to the page was found while its refusal was on the way round the log. */
function isOverruled({ sql }: FrontierStore, row: UrlRow, reason: Outcome["reason"]): boolean {
  if (reason === "trap") return !trapReason(sql, row);
  return reason === "nofollow"
    ? row.restriction < Restriction.nofollow
    : reason === "out-of-scope" && row.restriction < Restriction.outside;
}

function saveUrl({ sql }: FrontierStore, row: UrlRow, step: number): void {
  sql(
    "UPDATE urls SET currentUrl = ?, fallback = ?, origin = ?, state = ?, step = ?, retries = ?, redirects = ?, notBefore = ? WHERE id = ?",
  ).run(row.currentUrl, row.fallback, row.origin, row.state, step, row.retries, row.redirects, row.notBefore, row.id);
}
