// Sends one request and collects the raw body, within the time and size limits. It uses undici's `dispatch`, because
// `request` ignores an abort until it has a connection, and does not report when the request is sent.
import type { Dispatcher } from "undici";
import { CHALLENGE_BYTES, CHALLENGE_STATUSES } from "./challenges.ts";
import { FetchError, type GetOptions, type ResponseHead } from "./http.ts";
import { isSuccess, toFetchError, tooLarge } from "./status.ts";

type RawHeaders = Record<string, string | string[] | undefined>;

/** These hold one value, so only the first occurrence counts. */
const SINGLE_VALUED = new Set(["location", "content-type", "retry-after", "etag", "last-modified", "date"]);
/** Repeats of these are independent and may contain commas, so they are joined with line breaks. */
const BY_LINE = new Set(["set-cookie", "x-robots-tag"]);
/** How long to wait for the body of an error response. Short, since the status is what matters. */
const ERROR_BODY_MS = 1000;

export function exchange(
  dispatcher: Dispatcher,
  request: Dispatcher.DispatchOptions,
  { timeoutMs, maxBytes, truncate, check, signal, onSent }: GetOptions,
): Promise<{ head: ResponseHead; bytes: Buffer }> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const chunks: Buffer[] = [];
    let size = 0;
    let head: ResponseHead | undefined;
    let active: Dispatcher.DispatchController | undefined;
    let settled = false;
    let errorBody: NodeJS.Timeout | undefined;

    const abort = (): void => active?.abort(new Error("the rest of the answer is not wanted"));
    const settle = (): void => {
      settled = true;
      clearTimeout(timer);
      clearTimeout(errorBody);
      signal?.removeEventListener("abort", onAbort);
      // A short unwanted body ends within this turn of the event loop, which keeps its connection for reuse.
      if (active) setImmediate(abort);
    };
    const fail = (error: unknown): void => {
      settle();
      reject(error);
    };
    const finish = (): void => {
      if (settled || !head) return;
      settle();
      resolve({ head, bytes: Buffer.concat(chunks, Math.min(size, maxBytes)) });
    };
    const onAbort = (): void => fail(signal?.reason);
    const timer = setTimeout(
      () => fail(new FetchError({ reason: "timeout", detail: `no complete answer in ${timeoutMs / 1000} s` })),
      timeoutMs,
    );
    signal?.addEventListener("abort", onAbort);

    dispatcher.dispatch(request, {
      onRequestStart(controller) {
        active = controller;
        if (settled) abort();
        else onSent?.();
      },
      onResponseStart(_, status, headers) {
        if (status < 200) return;
        head = { status, headers: flatten(headers), fetchedAt: Date.now() };
        if (CHALLENGE_STATUSES.includes(status)) errorBody = setTimeout(finish, Math.min(ERROR_BODY_MS, timeoutMs / 2));
        if (errorBody) return;
        if (!isSuccess(status)) return finish();
        const refusal = check?.(head);
        if (refusal) fail(new FetchError(refusal));
        else if (!truncate && Number(head.headers["content-length"]) > maxBytes) fail(tooLarge(maxBytes, "as sent"));
      },
      onResponseData(_, chunk) {
        if (settled) return;
        chunks.push(chunk);
        size += chunk.length;
        if (size <= (errorBody ? CHALLENGE_BYTES : maxBytes)) return;
        if (truncate || errorBody) finish();
        else fail(tooLarge(maxBytes, "as sent"));
      },
      onResponseEnd() {
        active = undefined;
        finish();
      },
      onResponseError(_, error) {
        active = undefined;
        if (errorBody) finish();
        else fail(toFetchError(error));
      },
    });
  });
}

function flatten(headers: RawHeaders): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value = ""]) => [
      name,
      Array.isArray(value)
        ? value.slice(0, SINGLE_VALUED.has(name) ? 1 : undefined).join(BY_LINE.has(name) ? "\n" : ", ")
        : value,
    ]),
  );
}
