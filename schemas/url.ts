import { SESSION_IN_PATH, SESSION_PAIR, SESSION_PARAMETER, TRACKING_PARAMETER } from "./url-parameters.ts";

export const MAX_URL_LENGTH = 4096;

/**
 * The URL to fetch: absolute, http or https, with no fragment, credentials, session id or tracking parameter.
 * Null for anything else. The query is cut as text, because `URL.searchParams` would re-encode forum routes such as
 * `?/topic/12-x/`.
 */
export function cleanUrl(reference: string, base?: string): string | null {
  const url = URL.parse(reference, base);
  if (!url || (url.protocol !== "http:" && url.protocol !== "https:")) return null;
  const path = url.pathname.replace(SESSION_IN_PATH, "");
  const query = url.search.slice(1).split("&").filter(isMeaningful).join("&");
  return `${url.origin}${path}${query && `?${query}`}`;
}

function isMeaningful(pair: string): boolean {
  const name = pair.split("=", 1)[0] ?? "";
  return pair !== "" && !TRACKING_PARAMETER.test(name) && !SESSION_PARAMETER.test(name) && !SESSION_PAIR.test(pair);
}

function pathStart(url: string): number {
  return url.indexOf("/", "https://".length);
}

/** The scheme, host and port of a clean URL. */
export function originOf(url: string): string {
  return url.slice(0, pathStart(url));
}

/** The path and query of a clean URL. */
export function pathOf(url: string): string {
  return url.slice(pathStart(url));
}

/** The site that a user means by a host name or a URL, or null. */
export function siteNamed(name: string): string | null {
  const url = cleanUrl(name.includes("://") ? name : `http://${name}`);
  return url && siteOf(url);
}

/** The site of a clean URL: its host and port, without `www.`. */
export function siteOf(url: string): string {
  const host = url.slice(url.indexOf("//") + 2, pathStart(url));
  return host.startsWith("www.") ? host.slice(4) : host;
}

/** What identifies a clean URL: the same whatever its scheme, `www.`, order of parameters or needless escapes. */
export function urlKey(url: string): string {
  const rest = plainEscapes(pathOf(url));
  const mark = rest.indexOf("?");
  if (mark < 0) return siteOf(url) + rest;
  const pairs = rest.slice(mark + 1).split("&");
  return `${siteOf(url)}${rest.slice(0, mark)}?${pairs.sort(byName).join("&")}`;
}

/** Undoes needless escapes, and writes the others in upper case. */
export function plainEscapes(text: string): string {
  return text.replace(/%[0-9a-f]{2}/gi, plainEscape);
}

function plainEscape(escaped: string): string {
  const character = String.fromCharCode(Number.parseInt(escaped.slice(1), 16));
  return /[\w.~-]/.test(character) ? character : escaped.toUpperCase();
}

/** Repeats of one name keep their order, which can matter to the server. */
function byName(a: string, b: string): number {
  const [left = "", right = ""] = [a.split("=", 1)[0], b.split("=", 1)[0]];
  return left < right ? -1 : Number(left > right);
}
