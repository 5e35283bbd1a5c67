// The URL state machine. A URL starts as `waiting`, or as `parked` if a replay found it, and every later change of its
// state is a row of this table, applied by `FrontierStore.transition`.
import { AGAIN_RANK, State, UNFINISHED, WITHHELD } from "./tables.ts";

type StateName = keyof typeof State;

/** A URL in a state other than `from` is left as it is. `set` is what else changes, as SQL with named parameters. */
type Transition = [from: StateName[], to: StateName | "the same", ...set: string[]];

const ANY = Object.keys(State) as StateName[];
const OPEN: StateName[] = ["waiting", "delayed"];

const NEXT_ATTEMPT = "step = step + 1";
const ALL_RETRIES = `${NEXT_ATTEMPT}, retries = 0, notBefore = 0`;
const FROM_FIRST_URL = `${ALL_RETRIES}, currentUrl = NULL, redirects = 0`;
const AT_NEW_URL = "currentUrl = :url, origin = :origin";
const BEYOND_LIMITS = `rank = ${AGAIN_RANK}`;
const AT_RANK = "rank = coalesce(:rank, rank)";

export const TRANSITIONS = {
  // The outcome of a request. `repeat` is for our own network being down, and for a lease that was handed back.
  fetch: [ANY, "fetched", NEXT_ATTEMPT, "stored = 1"],
  retry: [OPEN, "delayed", NEXT_ATTEMPT, "retries = retries + 1", "notBefore = :at"],
  repeat: [OPEN, "the same", NEXT_ATTEMPT],
  fail: [OPEN, "failed", NEXT_ATTEMPT],
  deny: [OPEN, "denied", NEXT_ATTEMPT],
  reject: [OPEN, "rejected", NEXT_ATTEMPT],
  // A redirect to another page, which has its own row; a redirect within one resource; and an image's second URL.
  redirect: [OPEN, "redirected", NEXT_ATTEMPT],
  follow: [OPEN, "waiting", NEXT_ATTEMPT, AT_NEW_URL, "notBefore = 0", "redirects = redirects + 1"],
  fallBack: [OPEN, "waiting", ALL_RETRIES, AT_NEW_URL, "fallback = NULL", "redirects = 0"],
  // A filter refuses it; a better link was found before that was folded; a filter or a link has changed since.
  setAside: [OPEN, "setAside", NEXT_ATTEMPT],
  overrule: [OPEN, "waiting", NEXT_ATTEMPT],
  reconsider: [["setAside"], "waiting", ALL_RETRIES],
  // The miner finds a login form, or a page that is empty without its scripts.
  findLogin: [["fetched"], "denied"],
  render: [ANY, "waiting", ALL_RETRIES, "render = 1", BEYOND_LIMITS],
  // A replay must cause no request, so what it would queue is parked until a crawled page links to it, or a resume.
  park: [["waiting"], "parked"],
  unpark: [["parked"], "waiting"],
  // The operator starts a crawl, brings credentials, gives a seed again, or asks for a refresh.
  resume: [["parked", "failed"], "waiting", ALL_RETRIES, AT_RANK],
  retryDenied: [["denied"], "waiting", ALL_RETRIES, AT_RANK],
  reseed: [["failed", "rejected", "setAside", "denied"], "waiting", FROM_FIRST_URL, "subject = :url, origin = :origin"],
  refresh: [["fetched", "rejected"], "waiting", FROM_FIRST_URL, BEYOND_LIMITS],
  // An origin's robots.txt expires; it starts to refuse pages; it serves them again.
  rereadRules: [ANY, "waiting", FROM_FIRST_URL],
  probe: [ANY, "waiting", ALL_RETRIES, BEYOND_LIMITS],
  cancelProbe: [OPEN, "rejected"],
} satisfies Record<string, Transition>;

export type TransitionName = keyof typeof TRANSITIONS;

/** The UPDATE of a transition, for the URLs that `where` selects. */
export function transitionSql(name: TransitionName, where: string): string {
  const [from, to, ...set]: Transition = TRANSITIONS[name];
  const states = from.map((state) => State[state]);
  // SQLite builds a table for a long `IN` list at every run, which `fetch` cannot afford.
  const conditions = [`(${where})`, ...(from === ANY ? [] : [`state IN (${states})`])];
  if (states.every((state) => state < State.fetched)) conditions.push(UNFINISHED);
  if (states.every((state) => state >= State.setAside)) conditions.push(WITHHELD);
  if (to !== "the same") set.push(`state = ${State[to]}`);
  return `UPDATE urls SET ${set} WHERE ${conditions.join(" AND ")}`;
}
