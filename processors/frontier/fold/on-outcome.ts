// Folds the outcome of one request. An attempt's first outcome counts, as does a URL's first success, however late.
import { tdmrepUrl } from "../../../connectors/http/opt-outs.ts";
import { withoutSitemaps } from "../../../connectors/http/robots.ts";
import { KINDS } from "../../../fetching/request-kinds.ts";
import { idOf } from "../../../schemas/ids.ts";
import type { Outcome } from "../../../schemas/records/crawl.ts";
import { addScope } from "../filters/scope.ts";
import { trapReason } from "../filters/traps.ts";
import { backoffMs } from "../policy.ts";
import type { FrontierStore } from "../state/store.ts";
import { FIRST_RANK, type OriginRow, Restriction, State, type UrlRow } from "../state/tables.ts";
import type { TransitionName } from "../state/url-transitions.ts";
import type { Discovery } from "./discovery.ts";
import { afterSitemap, reconsider, saveVersion } from "./on-recrawl.ts";
import { noteLogin, originAfter, saveOrigin } from "./origin-health.ts";

export function foldOutcome(store: FrontierStore, discovery: Discovery, outcome: Outcome): void {
  const { kind, result } = outcome;
  const row = store.find(discovery.site, kind, outcome.subject);
  if (!row) return;
  discovery.touch(row.origin);
  const isCurrent = row.state <= State.delayed && row.step === outcome.step;
  const before = store.origin(row.origin);
  const after = outcome.sentAt === null ? before : originAfter(before, row, outcome, isCurrent);
  if (after !== before) saveOrigin(store, after);
  if (result === "fetched" || result === "unchanged") {
    markFetched(store, row, outcome.at, isCurrent);
    saveVersion(store, row, outcome);
  } else if (isCurrent) {
    afterUnfetched(store, discovery, row, outcome);
  }
  updateProbe(store, discovery, before, after);
  if (outcome.robotsTxt !== null) saveRobots(store, discovery, row.origin, outcome.robotsTxt);
  if (!isCurrent || result === "retry" || result === "redirect" || result === "offline") return;
  if (kind === "sitemap") afterSitemap(store, discovery, row, outcome);
  if (kind === "tdmrep") {
    saveRules(store, row.origin, store.rulesOf(row.origin)?.text ?? "", outcome.tdmRules ?? null, outcome.at);
  }
}

/** Only the first time counts for the site. Without `isCurrent`, a URL that has been stored stays as it is. */
export function markFetched(store: FrontierStore, row: UrlRow, at: number, isCurrent = false): void {
  if (isCurrent || !row.stored) store.transition("fetch", row.id);
  const gained = (kind: number): number => +(!row.stored && row.kind === kind);
  store
    .sql("UPDATE sites SET pages = pages + ?, images = images + ?, lastFetchAt = max(lastFetchAt, ?) WHERE id = ?")
    .run(gained(KINDS.page.code), gained(KINDS.image.code), at, row.site);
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
  store.transition("rereadRules", id);
  if (earlier.text !== text || earlier.tdmRules) reconsider(store, discovery);
}

/** While an origin refuses pages, a probe is queued, which tells a few closed pages from a closed site. */
function updateProbe(store: FrontierStore, discovery: Discovery, before: OriginRow, after: OriginRow): void {
  if (before.refusals === 0 && after.refusals > 0 && after.lastServed) {
    const { subject, currentUrl } = store.url(after.lastServed);
    const id = discovery.add({ kind: "probe", url: currentUrl ?? subject, depth: 0 });
    store.transition("probe", id);
  }
  if (before.refusals > 0 && after.refusals === 0) {
    store.transitionAll("cancelProbe", `origin = :id AND kind = ${KINDS.probe.code}`, { id: after.id });
  }
}

/** Chooses the transition of a URL that this attempt did not fetch. */
function afterUnfetched(store: FrontierStore, discovery: Discovery, row: UrlRow, outcome: Outcome): void {
  const { kind, result, location, reason, detail, at } = outcome;
  const move = (name: TransitionName, values?: object): void => store.transition(name, row.id, values);
  const moveTo = (name: TransitionName, url: string): void => {
    const origin = KINDS[kind].role === "rules" ? row.origin : discovery.origin(url);
    discovery.touch(origin);
    move(name, { url, origin });
  };
  if (result === "offline") move("repeat");
  else if (result === "retry") move("retry", { at: at + backoffMs(row.retries + 1) });
  else if (result === "other-kind") {
    discovery.add({ kind: detail === "image" ? detail : "feed", url: row.subject, depth: 0, seeded: true });
    move("redirect");
  } else if (result === "redirect" && location && reason === "redirected") {
    const { depth, restriction, duplicateRun, seeded } = row;
    const inherited = { depth, restriction, duplicateRun, first: row.rank <= FIRST_RANK, seeded: !!seeded };
    if (seeded) addScope(store.sql, row.site, location);
    const target = discovery.add({ kind, url: location, ...inherited, redirects: row.redirects + 1 });
    discovery.link(row.id, [{ target, free: true }]);
    move("redirect");
  } else if (result === "redirect" && location) moveTo("follow", location);
  else if (row.fallback) moveTo("fallBack", row.fallback);
  else move(giveUp(store, row, outcome));
}

/** Notes why a URL is given up, and returns its transition. */
function giveUp(store: FrontierStore, row: UrlRow, { kind, result, reason, detail }: Outcome): TransitionName {
  if (row.seeded)
    store.sql("UPDATE sites SET seedReason = ?, seedDetail = ? WHERE id = ?").run(reason, detail, row.site);
  if (result === "set-aside") return isOverruled(store, row, reason) ? "overrule" : "setAside";
  if (result === "failed") return "fail";
  if (kind === "page" && reason === "login-required") noteLogin(store, row);
  return KINDS[kind].role === "content" && (reason === "forbidden" || reason === "login-required") ? "deny" : "reject";
}

/** Whether a better link to the page was found between the scheduler's refusal and this fold. */
function isOverruled({ sql }: FrontierStore, row: UrlRow, reason: Outcome["reason"]): boolean {
  if (reason === "trap") return !trapReason(sql, row);
  return reason === "nofollow"
    ? row.restriction < Restriction.nofollow
    : reason === "out-of-scope" && row.restriction < Restriction.outside;
}
