import type { Refusal } from "./reasons.ts";
import { cleanUrl } from "./url.ts";

/** Whether text matches a pattern as robots.txt writes them: from the start, with `*` for anything and a final `$`. */
export function matchesWildcards(pattern: string, text: string): boolean {
  const isAnchored = pattern.endsWith("$");
  const [first = "", ...rest] = (isAnchored ? pattern.slice(0, -1) : `${pattern}*`).split("*");
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.length - at >= last.length && text.endsWith(last);
}

/** The first of the user's patterns that is found anywhere in a clean URL, as it is sent or as a browser shows it. */
export function patternIn(patterns: string[], url: string): string | undefined {
  const encoded = (pattern: string): string => pattern.replace(/[^!-~]+/gu, encodeURI);
  return patterns.find((pattern) => matchesWildcards(`*${encoded(pattern)}`, url));
}

export function isWithinDomain(host: string, domain: string): boolean {
  return host === domain || host.endsWith(`.${domain}`);
}

/** Whether a URL's host is among these, each of which is a name for any port, or `name:port`. */
export function namesHost(hosts: string[], url: string): boolean {
  const { hostname, port, protocol } = new URL(url);
  const names = [hostname, `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`];
  return hosts.some((host) => names.includes(host.toLowerCase()));
}

const domainSets = new WeakMap<string[], Set<string>>();

/** The listed domain that a URL's host is, or lies under. Public blocklists run to a million lines. */
export function listedDomain(domains: string[], url: string): string | undefined {
  if (domains.length === 0) return undefined;
  const listed = domainSets.get(domains) ?? new Set(domains);
  domainSets.set(domains, listed);
  const { host, hostname } = new URL(url);
  const labels = hostname.replace(/\.$/, "").split(".");
  return [host, ...labels.map((_, at) => labels.slice(at).join("."))].find((name) => listed.has(name));
}

/** Reads `PATTERN => REPLACEMENT`. Null when it is not that, or the pattern is no regular expression. */
export function rewriteRule(rule: string): [RegExp, string] | null {
  const [, pattern, replacement = ""] = /^(.+?)\s*=>\s*(.*)$/.exec(rule) ?? [];
  try {
    return pattern ? [new RegExp(pattern), replacement] : null;
  } catch {
    return null;
  }
}

export function blockedHost(blockHost: string[], url: string): Refusal | null {
  const domain = listedDomain(blockHost, url);
  return domain ? { reason: "blocked-host", detail: `--block-host lists ${domain}` } : null;
}

export interface Rewrites {
  rewrite: string[];
  dropParameter: string[];
}

const compiled = new WeakMap<string[], [RegExp, string][]>();

/** A clean URL after the user's rules, in order. A rule whose result is no URL leaves it as it was. */
export function rewritten(url: string, { rewrite, dropParameter }: Rewrites): string {
  if (rewrite.length + dropParameter.length === 0) return url;
  const rules = compiled.get(rewrite) ?? rewrite.map(rewriteRule).filter((rule) => rule !== null);
  compiled.set(rewrite, rules);
  const changed = rules.reduce((text, [from, to]) => cleanUrl(text.replace(from, to)) ?? text, url);
  const mark = changed.indexOf("?");
  if (mark < 0) return changed;
  const pairs = changed.slice(mark + 1).split("&");
  const query = pairs.filter((pair) => !dropParameter.includes(pair.split("=", 1)[0] ?? "")).join("&");
  return changed.slice(0, mark) + (query && `?${query}`);
}
