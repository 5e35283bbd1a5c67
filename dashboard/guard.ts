// The dashboard's access control. It checks Host against DNS rebinding, Origin and Sec-Fetch-Site against cross-site
// requests (other sites may only link to `/`), and then the token, if any. Non-browser clients are allowed.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { BlockList, isIP } from "node:net";
import { hostname } from "node:os";
import type { MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { sha256 } from "../schemas/ids.ts";
import type { Settings } from "../schemas/settings/index.ts";

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

export interface AccessPolicy {
  /** Null only if no other machine can connect. */
  token: string | null;
  names: string[];
}

const unbracketed = (host: string): string => host.replace(/^\[|\]$/g, "");

function isLoopback(host: string): boolean {
  const family = isIP(unbracketed(host));
  return family ? LOOPBACK.check(unbracketed(host), family === 6 ? "ipv6" : "ipv4") : host === "localhost";
}

export function accessPolicy({
  uiHost,
  uiNames,
  uiToken,
}: Pick<Settings, "uiHost" | "uiNames" | "uiToken">): AccessPolicy {
  const isExposed = !isLoopback(uiHost);
  const names = [...uiNames, ...(isExposed ? [uiHost, hostname()] : [])].map((name) => name.toLowerCase());
  return { names, token: uiToken ?? (names.length > 0 ? randomBytes(24).toString("base64url") : null) };
}

/** Another site can point its own name at this machine, so only known names pass. An IP address cannot be rebound. */
function isOwnHost({ token, names }: AccessPolicy, host: string): boolean {
  const name = /^(\[[\da-f:.]+\]|[\w.-]+)(:\d+)?$/.exec(host)?.[1] ?? "";
  return isLoopback(name) || names.includes(name) || (token !== null && isIP(unbracketed(name)) > 0);
}

function isToken(given: string | undefined, token: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(given ?? "")), Buffer.from(sha256(token)));
}

export function guard(access: AccessPolicy): MiddlewareHandler {
  const { token } = access;
  return async (context, next) => {
    const { req: request } = context;
    const host = request.header("host")?.toLowerCase() ?? "";
    if (!isOwnHost(access, host))
      return context.text("The Host header is foreign. If it is yours, set --ui-names.", 403);

    const origin = request.header("origin");
    const isReading = request.method === "GET" || request.method === "HEAD";
    if (origin === undefined ? !isReading : origin !== `http://${host}` && origin !== `https://${host}`) {
      return context.text("The Origin header is not the dashboard's own.", 403);
    }
    // Images and forms send no Origin, and a crawled site on another port of this machine counts as the same site.
    const isForeign = /^(cross|same)-site$/.test(request.header("sec-fetch-site") ?? "");
    if (isForeign && request.path !== "/") return context.text("Other sites may not use the dashboard.", 403);
    if (token === null) return next();

    // A cookie is shared by all the ports of a host, so each token has its own.
    const cookie = `gleaner-${sha256(token).slice(0, 8)}`;
    if (request.path === "/" && isToken(request.query("token"), token)) {
      setCookie(context, cookie, token, { httpOnly: true, sameSite: "Lax" });
      return context.redirect("./");
    }
    const bearer = request.header("authorization")?.replace(/^Bearer /i, "");
    if (isToken(getCookie(context, cookie), token) || isToken(bearer, token)) return next();
    return context.text("The dashboard needs its token. Open the address that gleaner printed.", 401);
  };
}
