import { cleanUrl } from "./url.ts";
import { rewriteRule } from "./url-patterns.ts";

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
