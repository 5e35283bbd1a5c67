// Guards against server-side request forgery: a crawled page must not lead gleaner to a private address. The check runs
// in the socket's DNS lookup, and the socket uses the checked addresses, which defeats DNS rebinding.
import type { LookupAddress } from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";
import { messageOf } from "../../schemas/errors.ts";
import { FetchError } from "./http.ts";

/** ipaddr.js calls every unassigned IPv6 address unicast, but only this block is routed on the internet. */
const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR("2000::/3");

/** True only for public unicast. IPv6 forms that wrap an IPv4 address (mapped, NAT64, 6to4, Teredo) never pass. */
export function isPublicAddress(address: string): boolean {
  if (!isIP(address) || !ipaddr.isValid(address)) return false;
  const parsed = ipaddr.parse(address);
  return parsed.range() === "unicast" && (parsed instanceof ipaddr.IPv4 || parsed.match(GLOBAL_UNICAST));
}

export function isLoopback(host: string): boolean {
  return ipaddr.isValid(host) ? ipaddr.process(host).range() === "loopback" : /(^|\.)localhost\.?$/.test(host);
}

/** The name or address of a URL's host, without the brackets of IPv6. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

export function privateAddress(host: string, address: string): FetchError {
  const what = host === address ? `${host} is` : `${host} resolves to ${address}, which is`;
  return new FetchError({
    reason: "private-address",
    detail: `${what} not a public address; --allow-host lets it through`,
  });
}

export type Resolve = (host: string) => Promise<LookupAddress[]>;

export function checkedLookup(resolve: Resolve, permits: (address: string) => boolean): LookupFunction {
  return (host, options, done) => {
    const fail = (error: unknown): void =>
      done(new FetchError({ reason: "dns-failure", detail: messageOf(error) }), []);
    resolve(host).then((addresses) => {
      const [first] = addresses;
      const refused = addresses.find(({ address }) => !permits(address));
      if (!first) fail(`${host} has no address`);
      else if (refused) done(privateAddress(host, refused.address), []);
      else if (options.all) done(null, addresses);
      else done(null, first.address, first.family);
    }, fail);
  };
}
