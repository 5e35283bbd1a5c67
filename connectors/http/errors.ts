import { networkInterfaces } from "node:os";
import { codeOf, messageOf } from "../../schemas/errors.ts";
import type { Reason, Refusal } from "../../schemas/reasons.ts";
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
