// The HTTP client for every request to a site. It checks the address, adds the user's credentials, sends one GET
// (exchange.ts) and decompresses the body. Redirects, retries and crawl delays are the caller's job.
import { lookup } from "node:dns/promises";
import { setMaxListeners } from "node:events";
import { isIP } from "node:net";
import { Agent, type Dispatcher, ProxyAgent } from "undici";
import { UserError } from "../../schemas/errors.ts";
import type { Settings } from "../../schemas/settings/index.ts";
import { checkedLookup, hostOf, isPublicAddress, privateAddress, type Resolve } from "./address-guard.ts";
import { Credentials } from "./credentials.ts";
import { ACCEPT_ENCODING, decompress } from "./decompress.ts";
import { exchange } from "./exchange.ts";
import { FetchError, type GetOptions, type Http, type HttpResponse, userAgent } from "./http.ts";
import { isSuccess } from "./status.ts";

/** Frees a socket whose handshake never ends, which a request's own timeout cannot do. */
const CONNECT_TIMEOUT_MS = 30_000;
/** Content security policies alone can exceed Node's 16 KiB. */
const MAX_HEADER_BYTES = 64 * 1024;

const systemResolve: Resolve = (host) => lookup(host, { all: true });

export interface HttpOptions {
  resolve?: Resolve;
  contact?(): string | null;
  proxy?: string | null;
  credentials?: Credentials;
}

export async function httpFor(settings: () => Settings, warn: (message: string) => void): Promise<Http> {
  const { proxy, headers, cookies } = settings();
  const jar = cookies ? (await import("./cookie-file.ts")).readCookieFile(cookies, warn) : null;
  const credentials = jar || Object.keys(headers).length > 0 ? new Credentials(headers, jar) : undefined;
  return createHttp({ contact: () => settings().contact, proxy, credentials });
}

export function createHttp({ resolve = systemResolve, contact, proxy, credentials }: HttpOptions = {}): Http {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const limits = { headersTimeout: 0, bodyTimeout: 0, maxHeaderSize: MAX_HEADER_BYTES };
  // Destroying an agent leaves its half-open sockets, and they would keep the process alive.
  const connect = { timeout: CONNECT_TIMEOUT_MS, signal: closing.signal };
  const agent = (permits: (address: string) => boolean): Dispatcher =>
    proxy
      ? new ProxyAgent({ ...limits, uri: proxy, proxyTunnel: false, proxyTls: connect })
      : new Agent({ ...limits, connect: { ...connect, lookup: checkedLookup(resolve, permits) } });
  // Separate pools, so that a connection opened for an allowed request never carries one that is not.
  const publicOnly = agent(isPublicAddress);
  const anywhere = agent(() => true);

  /** Covers what the DNS hook misses: IP literals, and proxied requests, whose names may resolve only at the proxy. */
  async function guard(host: string): Promise<void> {
    const addresses = isIP(host) ? [{ address: host }] : proxy ? await resolve(host).catch(() => []) : [];
    const refused = addresses.find(({ address }) => !isPublicAddress(address));
    if (refused) throw privateAddress(host, refused.address);
  }

  async function get(url: string, options: GetOptions): Promise<HttpResponse> {
    const target = new URL(url);
    if (!options.allowPrivate) await guard(hostOf(target));
    const auth = options.site ? credentials?.headersFor(url, options.site) : undefined;
    const own = { "user-agent": userAgent(contact?.() ?? null), "accept-encoding": ACCEPT_ENCODING };
    const headers = { accept: options.accept, ...options.headers, ...auth?.headers, ...own };
    const { head, bytes } = await exchange(
      options.allowPrivate ? anywhere : publicOnly,
      { method: "GET", origin: target.origin, path: target.pathname + target.search, headers },
      options,
    );
    if (auth?.signedIn) credentials?.renew(url, head.headers["set-cookie"]);
    const content = decompress(bytes, head.headers["content-encoding"] ?? "", options);
    const undecoded = (): Awaited<typeof content> => ({ body: bytes, received: { bytes, encoding: null } });
    return {
      ...head,
      ...(await (isSuccess(head.status) ? content : content.catch(undecoded))),
      signedIn: !!auth?.signedIn,
    };
  }

  return {
    get: proxy ? (url, options) => throughProxy(get(url, options), url, new URL(proxy).host) : get,
    async close() {
      const destroyed = [publicOnly.destroy(), anywhere.destroy()];
      closing.abort();
      await Promise.all(destroyed);
    },
  };
}

/** undici's message for a 407. Anchored, since a host name or a site's header can also contain 407. */
const PROXY_DENIAL = /^Proxy (response|Authentication Required) \(407\)/;

/** Reports a failure of the proxy as such, so that the site is not blamed. */
async function throughProxy(pending: Promise<HttpResponse>, url: string, proxyHost: string): Promise<HttpResponse> {
  const denied = (): UserError => new UserError(`The proxy at ${proxyHost} answers 407. Check its user and password.`);
  const response = await pending.catch((error: unknown) => {
    if (!(error instanceof FetchError)) throw error;
    if (error.reason === "connection-failed" && PROXY_DENIAL.test(error.detail)) throw denied();
    if (!error.address && !/^getaddrinfo/.test(error.detail)) throw error;
    throw new FetchError(
      { reason: error.reason, detail: `the proxy cannot be reached: ${error.detail}` },
      error.address,
    );
  });
  // An https response comes through a tunnel, so its 407 is from the site.
  if (response.status === 407 && url.startsWith("http:")) throw denied();
  return response;
}
