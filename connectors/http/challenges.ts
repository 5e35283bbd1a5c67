import type { Refusal } from "../../schemas/reasons.ts";
import { pathOf } from "../../schemas/url.ts";
import type { HttpResponse } from "./http.ts";

/** Statuses whose body may be a bot check, and how many bytes are read to detect one. */
export const CHALLENGE_STATUSES = [401, 403, 405, 429, 503];
export const CHALLENGE_BYTES = 32 * 1024;

const BY_HEADER: [vendor: string, name: string, value: RegExp][] = [
  ["Cloudflare", "cf-mitigated", /challenge/],
  ["AWS WAF", "x-amzn-waf-action", /captcha|challenge/],
  ["Vercel", "x-vercel-mitigated", /challenge/],
  ["SiteGround", "sg-captcha", /challenge/],
];

/** Each needs real markup, so that a post about a challenge, whose `<` is escaped, is not taken for one. */
const BY_MARKUP: [vendor: string, markup: RegExp][] = [
  [
    "Cloudflare",
    /<title>(Just a moment\.\.\.|Attention Required! \| Cloudflare)<\/title>|<script[^<]{1,500}_cf_chl_opt/,
  ],
  ["Anubis", /<script id="anubis_challenge"/],
  ["DataDome", /<(script|iframe)[^>]{1,200}captcha-delivery\.com/],
  ["Imperva", /<iframe[^>]{1,200}\/_Incapsula_Resource/],
  ["HUMAN", /<div id="px-captcha"/],
  ["Sucuri", /<script[^<]{1,200}sucuri_cloudproxy_js/],
  ["DDoS-Guard", /<title>DDoS-Guard<\/title>/i],
];

/** Sign-up and comment forms have these too, so they count only on an error page. */
const CAPTCHA =
  /<[^<>]{1,200}\b(g-recaptcha|h-captcha|cf-turnstile)\b|<title>[^<]{0,80}(captcha|are you (a )?(human|robot))/i;

/** Detects a bot check served in place of the requested content. */
export function challengeIn({ status, headers, body }: HttpResponse): Refusal | null {
  const mayBeOne = status >= 400 || body.length <= CHALLENGE_BYTES;
  const start = mayBeOne ? body.toString("latin1", 0, CHALLENGE_BYTES) : "";
  const vendor =
    BY_HEADER.find(([, name, value]) => value.test(headers[name] ?? ""))?.[0] ??
    BY_MARKUP.find(([, markup]) => markup.test(start))?.[0] ??
    (status >= 400 && CAPTCHA.test(start) && !/type=["']?password/i.test(start) ? "CAPTCHA" : undefined);
  return vendor ? { reason: "challenge", detail: `a bot check (${vendor}, HTTP ${status})` } : null;
}

const LOGIN =
  /[/?](wp-login|log-?[io]n|sign[-_]?[io]n|sso|oauth2?\/authorize)(\.(php|aspx?|html?|cgi|jsp))?\/?([?&;]|$)|[?&;](action|mode|do)=log[io]n([&;]|$)/i;

export function isLoginUrl(url: string): boolean {
  return LOGIN.test(pathOf(url));
}
