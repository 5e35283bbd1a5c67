import type { CookieJar } from "tough-cookie";
import { siteNamed, siteOf } from "../../schemas/url.ts";
import { isWithinDomain } from "../../schemas/url-patterns.ts";

/** Headers that do not authenticate. */
const ANONYMOUS = new Set(["accept", "accept-language", "referer", "from", "dnt"]);

export interface AuthHeaders {
  headers: Record<string, string>;
  signedIn: boolean;
}

/** The user's own headers and cookies. They are kept only in memory. */
export class Credentials {
  readonly #headers = new Map<string | null, { httpsOnly: boolean; headers: Record<string, string> }>();
  readonly #jar: CookieJar | null;

  constructor(headersBySite: Record<string, Record<string, string>>, jar: CookieJar | null) {
    this.#jar = jar;
    for (const [site, raw] of Object.entries(headersBySite)) {
      const headers = Object.fromEntries(Object.entries(raw).map(([name, value]) => [name.toLowerCase(), value]));
      this.#headers.set(siteNamed(site), { httpsOnly: site.startsWith("https:"), headers });
    }
  }

  /** The headers for a request in the crawl of `site`. One site's pages cannot use the user's login at another. */
  headersFor(url: string, site: string): AuthHeaders {
    const own = this.#headers.get(siteOf(url));
    const siteHost = site.replace(/:\d+$/, "");
    const isRelated = siteOf(url) === site || siteOf(url).endsWith(`.${site}`);
    const headers = own && isRelated && (!own.httpsOnly || url.startsWith("https:")) ? { ...own.headers } : {};
    const cookies = (this.#jar?.getCookiesSync(url) ?? [])
      .filter(({ domain }) => isRelated || isWithinDomain(siteHost, domain ?? ""))
      .map((cookie) => cookie.cookieString());
    if (cookies.length > 0) headers.cookie = [headers.cookie ?? [], cookies].flat().join("; ");
    return { headers, signedIn: Object.keys(headers).some((name) => !ANONYMOUS.has(name)) };
  }

  /** Forums replace a session's cookie as it is used. Call it only for a request that was signed in. */
  renew(url: string, setCookie: string | undefined): void {
    for (const cookie of setCookie?.split("\n") ?? []) this.#jar?.setCookieSync(cookie, url, { ignoreError: true });
  }
}
