// The URL state machine. A URL starts as `waiting`, or as `parked` if a replay found it, and every later change of its
// state is a row of this table, applied by `FrontierStore.transition`. docs/reference/url-states.md is written from it.

import { AGAIN_RANK, State, UNFINISHED, WITHHELD } from "./tables.ts";

type StateName = keyof typeof State;

interface Transition {
  /** A URL in any other state is left as it is. */
  from: StateName[];
  /** Null keeps the state. */
  to: StateName | null;
  /** What else changes, as SQL with named parameters. */
  set: string[];
  when: string;
}

const ANY = Object.keys(State) as StateName[];
const OPEN: StateName[] = ["waiting", "delayed"];

const NEXT_ATTEMPT = ["step = step + 1"];
const WITH_ALL_RETRIES = [...NEXT_ATTEMPT, "retries = 0", "notBefore = 0"];
const FROM_FIRST_URL = [...WITH_ALL_RETRIES, "currentUrl = NULL", "redirects = 0"];
const AT_NEW_URL = ["currentUrl = :url", "origin = :origin"];
const BEYOND_LIMITS = `rank = ${AGAIN_RANK}`;
const AT_RANK = "rank = coalesce(:rank, rank)";

const row = (from: StateName[], to: StateName | null, set: string[], when: string): Transition => ({
  from,
  to,
  set,
  when,
});

export const TRANSITIONS = {
  // The outcome of a request.
  fetch: row(ANY, "fetched", [...NEXT_ATTEMPT, "stored = 1"], "It is fetched, or found unchanged"),
  retry: row(
    OPEN,
    "delayed",
    [...NEXT_ATTEMPT, "retries = retries + 1", "notBefore = :at"],
    "It failed, and has retries left",
  ),
  repeat: row(OPEN, null, NEXT_ATTEMPT, "Our network was down, or a fetcher handed the lease back"),
  follow: row(
    OPEN,
    "waiting",
    [...NEXT_ATTEMPT, ...AT_NEW_URL, "notBefore = 0", "redirects = redirects + 1"],
    "It redirects, and stays the same resource",
  ),
  fallBack: row(
    OPEN,
    "waiting",
    [...WITH_ALL_RETRIES, ...AT_NEW_URL, "fallback = NULL", "redirects = 0"],
    "An image failed, and has a second URL",
  ),
  redirect: row(OPEN, "redirected", NEXT_ATTEMPT, "It redirects to another page, or is a seed of another kind"),
  setAside: row(OPEN, "setAside", NEXT_ATTEMPT, "A filter, robots.txt or an opt-out refuses it"),
  overrule: row(OPEN, "waiting", NEXT_ATTEMPT, "A filter refused it, but a better link has been found since"),
  fail: row(OPEN, "failed", NEXT_ATTEMPT, "It has no retries left, or its origin is given up"),
  deny: row(OPEN, "denied", NEXT_ATTEMPT, "It is forbidden, or needs a login"),
  reject: row(OPEN, "rejected", NEXT_ATTEMPT, "It failed for good"),

  // What the miner found.
  findLogin: row(["fetched"], "denied", [], "The page is a login form"),
  render: row(
    ANY,
    "waiting",
    [...WITH_ALL_RETRIES, "render = 1", BEYOND_LIMITS],
    "The page is empty without its scripts",
  ),
  park: row(["waiting"], "parked", [], "A replay, which must cause no request, made it waiting"),
  unpark: row(["parked"], "waiting", [], "A crawled page links to it"),

  // The operator, and the origin's rules and health.
  reconsider: row(
    ["setAside"],
    "waiting",
    WITH_ALL_RETRIES,
    "The filters or robots.txt change, or a better link is found",
  ),
  retryDenied: row(
    ["denied"],
    "waiting",
    [...WITH_ALL_RETRIES, AT_RANK],
    "A crawl has credentials or `--retry-failed`, or resumes a blocked site",
  ),
  resume: row(["parked", "failed"], "waiting", [...WITH_ALL_RETRIES, AT_RANK], "A crawl resumes the site"),
  reseed: row(
    ["failed", "rejected", "setAside", "denied"],
    "waiting",
    [...FROM_FIRST_URL, "subject = :url", "origin = :origin"],
    "It is given as a seed again",
  ),
  refresh: row(["fetched", "rejected"], "waiting", [...FROM_FIRST_URL, BEYOND_LIMITS], "A refresh asks for it again"),
  rereadRules: row(ANY, "waiting", FROM_FIRST_URL, "A robots.txt is a day old, or a tdmrep.json follows one"),
  probe: row(ANY, "waiting", [...WITH_ALL_RETRIES, BEYOND_LIMITS], "A probe's origin starts to refuse pages"),
  cancelProbe: row(OPEN, "rejected", [], "A probe's origin serves pages again"),
};

export type TransitionName = keyof typeof TRANSITIONS;

/** The UPDATE of a transition, for the URLs that `where` selects. */
export function transitionSql(name: TransitionName, where: string): string {
  const { from, to, set } = TRANSITIONS[name];
  const states = from.map((state) => State[state]);
  const conditions = [`state IN (${states})`, `(${where})`];
  if (states.every((state) => state < State.fetched)) conditions.push(UNFINISHED);
  if (states.every((state) => state >= State.setAside)) conditions.push(WITHHELD);
  return `UPDATE urls SET ${[...(to ? [`state = ${State[to]}`] : []), ...set]} WHERE ${conditions.join(" AND ")}`;
}
