// Folds what makes a site's URLs due again: a resumed crawl, `--retry-failed`, new filters, a refresh, and the dates in
// sitemaps and feeds, by which a refresh skips pages that have not changed.
import { MAX_DELAY_MS } from "../../../connectors/http/robots.ts";
import { KINDS } from "../../../fetching/request-kinds.ts";
import type { Listed, Outcome, Recrawl } from "../../../schemas/records/crawl.ts";
import { isUnderSeed } from "../filters/scope.ts";
import type { FrontierStore } from "../state/store.ts";
import { kindIs } from "../state/store.ts";
import { AGAIN_RANK, State, UNLINKED_DEPTH, type UrlRow } from "../state/tables.ts";
import type { Discovery } from "./discovery.ts";

/** An origin that asked for a long backoff is not resumed until that is nearly over. */
const RESUMABLE = `SELECT id FROM origins WHERE site = :site AND backoffUntil <= :at + ${MAX_DELAY_MS}`;

export function reconsider(store: FrontierStore, discovery: Discovery): void {
  store.transitionAll("reconsider", "site = :site", { site: discovery.site });
  discovery.touchAll();
}

function retryDenied(store: FrontierStore, discovery: Discovery, rank: number | null = null): void {
  store.transitionAll("retryDenied", "site = :site", { site: discovery.site, rank });
  discovery.touchAll();
}

/** Queues what was parked or had failed, and all that a blocked site had denied. */
export function resume(store: FrontierStore, discovery: Discovery, at: number, failedOnly = false): void {
  const values = { site: discovery.site, at };
  const rank = failedOnly ? AGAIN_RANK : null;
  const { changes: revived } = store
    .sql(
      `UPDATE origins SET downReason = NULL, downDetail = NULL, failures = 0, refusals = 0
       WHERE id IN (${RESUMABLE}) AND downReason IS NOT NULL`,
    )
    .run(values);
  const chosen = `origin IN (${RESUMABLE}) AND ${kindIs(() => true)} ${failedOnly ? `AND state = ${State.failed}` : ""}`;
  store.transitionAll("resume", chosen, { ...values, rank });
  const { logins, hasContent } = store.site(discovery.site);
  const needsLogin = logins > 0 && !hasContent;
  if (revived > 0 || needsLogin || failedOnly) retryDenied(store, discovery, rank);
  store.sql("UPDATE sites SET retrying = ?, logins = 0 WHERE id = ?").run(+failedOnly, discovery.site);
  discovery.touchAll();
}

export function foldRecrawl(store: FrontierStore, discovery: Discovery, { over, at }: Recrawl): void {
  if (over === "failed") resume(store, discovery, at, true);
  else if (over === "denied") retryDenied(store, discovery);
  else beginRefresh(store, discovery, at);
}

const DAY_MS = 24 * 3_600_000;
/** A sitemap's date is trusted for this long after a fetch. A page that has gone is asked for just as long. */
const TRUST_MS = 7 * DAY_MS;
/** Allows for a feed's clock being behind ours. */
const FEED_SLACK_MS = 60_000;
/** Sitemap indexes may not nest at all, but some do. */
const DEEPEST_SITEMAP = 4;

const IS_CONDITIONAL = kindIs(({ conditional }) => conditional);

export function saveVersion({ sql }: FrontierStore, row: UrlRow, { result, version, at, sentAt }: Outcome): void {
  // A reply may be posted while the response is on its way, so the version is only as recent as the request.
  const since = sentAt ?? at;
  if (result === "unchanged") sql("UPDATE versions SET at = max(at, ?) WHERE url = ?").run(since, row.id);
  if (!version) return;
  sql(
    `INSERT INTO versions (url, etag, lastModified, digest, at) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
     SET (etag, lastModified, digest, at) = (excluded.etag, excluded.lastModified, excluded.digest, excluded.at)
     WHERE excluded.at >= at`,
  ).run(row.id, version.etag, version.lastModified, version.digest, since);
}

/** Asks again for every sitemap, feed and page, except the threads and articles that a sitemap dates as unchanged. */
function beginRefresh(store: FrontierStore, discovery: Discovery, at: number): void {
  const { sql } = store;
  const values = { site: discovery.site, at };
  // WordPress, for one, dates a page by its article whatever the comments, which shows once a page has a later one.
  const ignoresReplies = sql(
    `SELECT 1 FROM urls u JOIN versions v ON v.url = u.id JOIN listed l ON l.url = u.id
     WHERE u.site = :site AND u.kind = ${KINDS.page.code} AND v.newestPostAt > l.modifiedAt + ${DAY_MS}`,
  ).get(values);
  store.transitionAll(
    "refresh",
    `site = :site AND ${IS_CONDITIONAL}
       AND (state = ${State.fetched} OR stored AND (SELECT at FROM versions WHERE url = urls.id) > :at - ${TRUST_MS})
       AND NOT (:trusted AND state = ${State.fetched} AND NOT seeded AND EXISTS (
         SELECT 1 FROM versions v JOIN listed l USING (url) WHERE url = urls.id AND v.shows IN ('thread', 'article')
           AND l.modifiedAt <= v.at AND v.at > :at - ${TRUST_MS}))`,
    { ...values, trusted: +!ignoresReplies },
  );
  sql("UPDATE sites SET refreshedAt = :at WHERE id = :site").run(values);
  discovery.touchAll();
}

/** Adds what a sitemap or a feed lists, and on a refresh asks again for what it says has changed. */
export function foldListed(store: FrontierStore, discovery: Discovery, { kind, subject, step, urls }: Listed): void {
  const source = store.find(discovery.site, kind, subject);
  if (!source) return;
  const { whole, refreshedAt } = store.site(source.site);
  const { sql } = store;
  for (const { url, modifiedAt, nested } of urls) {
    if (nested && source.duplicateRun >= DEEPEST_SITEMAP) continue;
    const isInScope = whole || nested || source.seeded || isUnderSeed(sql, source.site, url);
    const id = nested
      ? discovery.add({
          kind: "sitemap",
          url,
          depth: source.depth,
          seeded: !!source.seeded,
          duplicateRun: source.duplicateRun + 1,
        })
      : isInScope
        ? discovery.add({ kind: "page", url, depth: Math.min(source.depth + source.seeded, UNLINKED_DEPTH) })
        : store.find(source.site, "page", url)?.id;
    if (id === undefined || nested) continue;
    if (refreshedAt > 0 && modifiedAt !== null) {
      store.transitionAll(
        "refresh",
        `id = :id AND state = ${State.fetched} AND EXISTS (
           SELECT 1 FROM versions v LEFT JOIN listed l USING (url) WHERE url = :id AND v.at < :refreshedAt
             AND iif(:isFeed, :modifiedAt + ${FEED_SLACK_MS} > v.at, :modifiedAt IS NOT l.modifiedAt))`,
        { id, refreshedAt, modifiedAt, isFeed: +(kind === "feed") },
      );
    }
    if (kind === "sitemap") sql("REPLACE INTO listed VALUES (?, ?, ?, ?)").run(id, source.id, step, modifiedAt);
  }
  if (refreshedAt > 0) discovery.touchAll();
}

/** Refreshes the pages that a sitemap has dropped or left undated, or all of its pages if it cannot be read. */
export function afterSitemap(store: FrontierStore, discovery: Discovery, row: UrlRow, { result, step }: Outcome): void {
  if (!row.stored || result === "unchanged") return;
  const values = { id: row.id, step: result === "fetched" ? step : -1, since: store.site(row.site).refreshedAt };
  const dropped = "FROM listed WHERE sitemap = :id AND (step != :step OR modifiedAt IS NULL)";
  store.transitionAll(
    "refresh",
    `id IN (SELECT url ${dropped}) AND state = ${State.fetched}
         AND (SELECT at FROM versions WHERE url = urls.id) < :since`,
    values,
  );
  store.sql(`DELETE ${dropped}`).run(values);
  discovery.touchAll();
}
