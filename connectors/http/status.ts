// What HTTP statuses, redirects and network errors mean.
import { isUtf8 } from "node:buffer";
import { networkInterfaces } from "node:os";
import { codeOf, messageOf } from "../../schemas/errors.ts";
import type { Reason, Refusal } from "../../schemas/reasons.ts";
import { cleanUrl, MAX_URL_LENGTH } from "../../schemas/url.ts";
import type { ResponseHead } from "./http.ts";
import { FetchError } from "./http.ts";

/** Node passes on OpenSSL's names for a certificate that fails verification, and they share no prefix. */
const TLS_CODE =
  /^(ERR_(TLS|SSL|OSSL)_|UNABLE_TO_|INVALID_(CA|PURPOSE)$|HOSTNAME_MISMATCH$|PATH_LENGTH_EXCEEDED$|EPROTO$)|CERT|CRL/;

const TIMEOUT_CODE = /^UND_ERR_\w+_TIMEOUT$/;

export function toFetchError(error: unknown): FetchError {
  if (error instanceof FetchError) return error;
  if (error instanceof AggregateError) return toFetchError(error.errors[0]);
  const code = codeOf(error) ?? "";
  const reason = TLS_CODE.test(code) ? "tls-failure" : TIMEOUT_CODE.test(code) ? "timeout" : "connection-failed";
  const address = error instanceof Error && "address" in error ? String(error.address) : undefined;
  return new FetchError({ reason, detail: messageOf(error).trim() }, address);
}

export function tooLarge(maxBytes: number, when: "as sent" | "once decompressed" | "once rendered"): FetchError {
  return new FetchError({ reason: "too-large", detail: `over ${maxBytes} bytes ${when}` });
}

const STATUS_REASONS: Record<number, Reason> = {
  204: "http-error",
  205: "http-error",
  206: "http-error",
  401: "login-required",
  403: "forbidden",
  404: "not-found",
  408: "timeout",
  410: "not-found",
  429: "rate-limited",
  451: "forbidden",
};

export function isSuccess(status: number): boolean {
  return status >= 200 && status < 300;
}

/** Null for a status that comes with the whole content. */
export function statusRefusal(status: number): Refusal | null {
  const reason = STATUS_REASONS[status] ?? (isSuccess(status) ? null : status >= 500 ? "server-error" : "http-error");
  return reason && { reason, detail: `HTTP ${status}` };
}

/** Whether this machine has an interface up besides loopback. A link-local address does not count. */
export function networkIsUp(): boolean {
  return Object.values(networkInterfaces()).some((addresses) =>
    addresses?.some(({ internal, address }) => !internal && !/^(fe80:|169\.254\.)/i.test(address)),
  );
}

export const MAX_REDIRECTS = 10;

export function isRedirect(status: number): boolean {
  return [301, 302, 303, 307, 308].includes(status);
}

/** The clean URL that a redirect from `url` leads to, or why it cannot be followed. */
export function redirectTarget(
  url: string,
  { status, headers }: ResponseHead,
  redirectsLeft: number,
): string | Refusal {
  const location = headers.location;
  if (!location) return { reason: "bad-redirect", detail: `HTTP ${status} names no location` };
  const target = cleanUrl(asText(location), url);
  if (!target) return { reason: "bad-redirect", detail: `${location.slice(0, 200)} is not an http or https URL` };
  if (target.length > MAX_URL_LENGTH) {
    return { reason: "bad-redirect", detail: `the location is over ${MAX_URL_LENGTH} characters long` };
  }
  return redirectsLeft > 0 ? target : { reason: "bad-redirect", detail: `too many redirects, the last to ${target}` };
}

/** Headers arrive as Latin-1, but servers put raw UTF-8 in a location. Other bytes are percent-encoded as is. */
function asText(location: string): string {
  const bytes = Buffer.from(location, "latin1");
  if (isUtf8(bytes)) return bytes.toString();
  return location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
}
