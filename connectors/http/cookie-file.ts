import { Cookie, CookieJar } from "tough-cookie";
import { UserError } from "../../schemas/errors.ts";
import { linesOf, readTextFile } from "../files.ts";

/** Editors turn the tabs into spaces, and drop the last one before an empty value. */
const FIELDS =
  /^\.?(\S+)\s+(TRUE|FALSE)\s+(\/\S*)\s+(TRUE|FALSE)\s+(?:(-?[\d.]+(?:e\+?\d+)?)\s+)?([!-:<>-~]+)(?:\s+([ -~]*))?$/i;

const NAMELESS = /\d\t\t/;

/** A spreadsheet quotes every field. Otherwise quotes are part of a cookie's value. */
function unquoted(line: string): string {
  return /^".*"$/.test(line) ? line.slice(1, -1).replaceAll('"\t"', "\t").replaceAll('""', '"') : line;
}

/** Reads a Netscape cookies.txt, as browsers' extensions and curl write it. No message quotes the file. */
export function readCookieFile(file: string, warn: (message: string) => void): CookieJar {
  const jar = new CookieJar(undefined, { rejectPublicSuffixes: false, prefixSecurity: "unsafe-disabled" });
  const bad: number[] = [];
  const counts = { live: 0, expired: 0 };
  for (const { line, text } of linesOf(readTextFile(file, { lossy: true }))) {
    const entry = unquoted(text.trim()).replace(/^#HttpOnly_/, "");
    if (entry === "" || entry.startsWith("#")) continue;
    const [, domain, subdomains, path, secure, seconds, key, value = ""] =
      (!NAMELESS.test(entry) && FIELDS.exec(entry)) || [];
    if (!domain) {
      bad.push(line);
      continue;
    }
    const expiresAt = Math.min(Number(seconds ?? 0) * 1000, 8e15);
    counts[expiresAt > 0 && expiresAt < Date.now() ? "expired" : "live"]++;
    const cookie = new Cookie({
      key,
      value,
      path,
      domain: domain.toLowerCase().replace(/:\d+$/, ""),
      hostOnly: !/true/i.test(subdomains ?? ""),
      secure: /true/i.test(secure ?? ""),
      expires: expiresAt > 0 ? new Date(expiresAt) : "Infinity",
    });
    // The memory store is synchronous. Bypassing `setCookie` preserves the file's subdomain flag.
    void jar.store.putCookie(cookie);
  }
  if (counts.live === 0) {
    const why = counts.expired > 0 ? "has only expired cookies" : "has no cookie in the Netscape format";
    throw new UserError(`${file} ${why}. Export a cookies.txt from your browser, or give --cookies none.`);
  }
  if (bad.length > 0)
    warn(`${file}, line ${bad.slice(0, 20).join(", ")}: not a cookie in the Netscape format; left out`);
  return jar;
}
