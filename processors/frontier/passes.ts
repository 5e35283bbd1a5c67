import { MAX_HOLD_MS } from "../../connectors/http/robots.ts";
import type { Pass } from "../../schemas/records/crawl.ts";
import type { Discovery } from "./discovery.ts";
import { beginRefresh } from "./refresh.ts";
import type { FrontierStore } from "./store.ts";
import { AFRESH, AGAIN_RANK, KINDS, State, UNFINISHED, WITHHELD } from "./tables.ts";

/** An origin that asked for a long rest stays left alone until that is nearly over. */
const RESUMABLE = `SELECT id FROM origins WHERE site = :site AND holdUntil <= :at + ${MAX_HOLD_MS}`;

/** Makes the site's URLs that were set aside, or those that were denied, waiting again. */
export function takeUp(store: FrontierStore, discovery: Discovery, state: number, rank: number | null = null): void {
  store
    .sql(`UPDATE urls SET ${AFRESH}, rank = coalesce(?, rank) WHERE site = ? AND ${WITHHELD} AND state = ?`)
    .run(rank, discovery.site, state);
  discovery.touchAll();
}

/** A crawl takes the site up again: what was parked or had failed is tried, and all that a blocked site had denied. */
export function resume(store: FrontierStore, discovery: Discovery, at: number, failedOnly = false): void {
  const values = { site: discovery.site, at };
  const rank = failedOnly ? AGAIN_RANK : null;
  const { changes: revived } = store
    .sql(
      `UPDATE origins SET downReason = NULL, downDetail = NULL, failures = 0, refusals = 0
       WHERE id IN (${RESUMABLE}) AND downReason IS NOT NULL`,
    )
    .run(values);
  store
    .sql(
      `UPDATE urls SET ${AFRESH}, rank = coalesce(:rank, rank) WHERE origin IN (${RESUMABLE}) AND ${UNFINISHED}
         AND state IN (:parked, ${State.failed}) AND kind IN (${Object.values(KINDS).join()})`,
    )
    .run({ ...values, rank, parked: failedOnly ? State.failed : State.parked });
  const { logins, hasContent } = store.site(discovery.site);
  const isWalled = logins > 0 && !hasContent;
  if (revived > 0 || isWalled || failedOnly) takeUp(store, discovery, State.denied, rank);
  store.sql("UPDATE sites SET retrying = ?, logins = 0 WHERE id = ?").run(+failedOnly, discovery.site);
  discovery.touchAll();
}

export function foldPass(store: FrontierStore, discovery: Discovery, { over, at }: Pass): void {
  if (over === "failed") resume(store, discovery, at, true);
  else if (over === "denied") takeUp(store, discovery, State.denied);
  else beginRefresh(store, discovery, at);
}
