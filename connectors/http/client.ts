import { lookup } from "node:dns/promises";
import { setMaxListeners } from "node:events";
import { isIP } from "node:net";
import { Agent } from "undici";
import manifest from "../../package.json" with { type: "json" };
import { checkedLookup, hostOf, isPublicAddress, privateAddress, type Resolve } from "./address-guard.ts";
import { ACCEPT_ENCODING, decompress } from "./decompress.ts";
import { exchange } from "./exchange.ts";
import type { Http } from "./http.ts";

export const USER_AGENT = `gleaner/${manifest.version}`;

/** Frees a socket whose handshake never ends, which no request's own time limit can reach. */
const CONNECT_TIMEOUT_MS = 30_000;
/** Content security policies alone can pass Node's 16 KiB. */
const MAX_HEADER_BYTES = 64 * 1024;

const systemResolve: Resolve = (host) => lookup(host, { all: true });

export function createHttp({ resolve = systemResolve }: { resolve?: Resolve } = {}): Http {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const agent = (permits: (address: string) => boolean): Agent =>
    new Agent({
      headersTimeout: 0,
      bodyTimeout: 0,
      maxHeaderSize: MAX_HEADER_BYTES,
      // Destroying an agent leaves its half-open sockets, and they would keep the process alive.
      connect: { lookup: checkedLookup(resolve, permits), timeout: CONNECT_TIMEOUT_MS, signal: closing.signal },
    });
  // Separate pools, so that a connection opened for an allowed request never carries one that is not.
  const publicOnly = agent(isPublicAddress);
  const anywhere = agent(() => true);

  return {
    async get(url, options) {
      const target = new URL(url);
      const host = hostOf(target);
      // A socket makes no lookup for an IP literal.
      if (!options.allowPrivate && isIP(host) && !isPublicAddress(host)) throw privateAddress(host, host);
      const { head, bytes } = await exchange(
        options.allowPrivate ? anywhere : publicOnly,
        {
          method: "GET",
          origin: target.origin,
          path: target.pathname + target.search,
          headers: { "user-agent": USER_AGENT, accept: options.accept, "accept-encoding": ACCEPT_ENCODING },
        },
        options,
      );
      return { ...head, ...(await decompress(bytes, head.headers["content-encoding"] ?? "", options)) };
    },
    async close() {
      const destroyed = [publicOnly.destroy(), anywhere.destroy()];
      closing.abort();
      await Promise.all(destroyed);
    },
  };
}
