import { LRUCache } from "lru-cache";
import { reservesTdm, type TdmRule } from "../../../connectors/http/opt-outs.ts";
import { parseRobots, type RobotsRules, robotsUrl } from "../../../connectors/http/robots.ts";
import { robotsRefusal } from "../../../fetching/outcomes.ts";
import { KINDS } from "../../../fetching/request-kinds.ts";
import type { Refusal } from "../../../schemas/reasons.ts";
import type { Outcome } from "../../../schemas/records/crawl.ts";
import type { Settings } from "../../../schemas/settings/index.ts";
import { MAX_URL_LENGTH } from "../../../schemas/url.ts";
import { blockedHost, patternIn } from "../../../schemas/url-patterns.ts";
import type { FrontierStore } from "../state/store.ts";
import { type OriginRow, Restriction, type UrlRow } from "../state/tables.ts";
import { isUnderSeed } from "./scope.ts";
import { trapReason } from "./traps.ts";

export interface FilterResult extends Refusal {
  result: Outcome["result"];
}

type Rules = RobotsRules & { tdm: TdmRule[] };

const setAside = (reason: Refusal["reason"], detail: string): FilterResult => ({ result: "set-aside", reason, detail });

/** Says why a URL must not be requested, or null if it may be. */
export class UrlFilter {
  readonly #store: FrontierStore;
  /** By digest. A size is about the bytes that the parsed rules take. */
  readonly #rules = new LRUCache<string, Rules>({ maxSize: 32_000_000 });

  constructor(store: FrontierStore) {
    this.#store = store;
  }

  /** What is known before the host is asked anything, even its robots.txt. */
  checkSettings(origin: OriginRow, row: UrlRow, { blockHost, include, exclude }: Settings): FilterResult | null {
    const url = row.currentUrl ?? row.subject;
    if (url.length > MAX_URL_LENGTH) {
      return { result: "rejected", reason: "url-too-long", detail: `over ${MAX_URL_LENGTH} characters` };
    }
    const blocked = blockedHost(blockHost, url);
    if (blocked) return setAside(blocked.reason, blocked.detail);
    const pattern = row.seeded ? undefined : patternIn(exclude, url);
    if (pattern) return setAside("excluded", `matches --exclude ${pattern}`);
    const ofPage = row.kind === KINDS.page.code && !row.seeded ? this.#checkPage(row, include) : null;
    if (ofPage || !origin.downReason) return ofPage;
    return { result: "failed", reason: origin.downReason, detail: origin.downDetail ?? "" };
  }

  /** What the origin's robots.txt and tdmrep.json say. */
  checkOriginRules(origin: OriginRow, row: UrlRow, { ignoreOptOut }: Settings): FilterResult | null {
    const url = row.currentUrl ?? row.subject;
    const rules = this.rulesOf(origin);
    const robots = robotsUrl(origin.name);
    const refusal = robotsRefusal(rules, robots, url, row.currentUrl ?? "it");
    if (refusal) return { result: "set-aside", ...refusal };
    if (!rules.allowsTraining(url) && !ignoreOptOut.includes("content-signal")) {
      return setAside("content-signal", `${robots} says ai-train=no`);
    }
    if (reservesTdm(rules.tdm, url) && !ignoreOptOut.includes("tdm-reserved")) {
      return setAside("tdm-reserved", `${origin.name} reserves it in tdmrep.json`);
    }
    return null;
  }

  rulesOf({ id, rules: key }: OriginRow): Rules {
    const cached = this.#rules.get(key);
    if (cached) return cached;
    const { text = "", tdmRules } = this.#store.rulesOf(id) ?? {};
    const rules = { ...parseRobots(text), tdm: JSON.parse(tdmRules ?? "[]") };
    this.#rules.set(key, rules, { size: 4 * (text.length + (tdmRules?.length ?? 0)) + 1500 });
    return rules;
  }

  #checkPage(row: UrlRow, include: string[]): FilterResult | null {
    const { sql } = this.#store;
    if (include.length > 0 && !patternIn(include, row.subject)) return setAside("excluded", "matches no --include");
    if (row.restriction === Restriction.nofollow)
      return setAside("nofollow", "only pages that say nofollow link to it");
    if (row.restriction === Restriction.outside && !isUnderSeed(sql, row.site, row.subject)) {
      return setAside("out-of-scope", "seed the site's front page to crawl all of it");
    }
    const trap = row.stored ? null : trapReason(sql, row);
    return trap ? setAside("trap", trap) : null;
  }
}
