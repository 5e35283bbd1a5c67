import type { Dispatcher } from "undici";
import { CHALLENGE_BYTES, CHALLENGE_STATUSES } from "./challenges.ts";
import { isSuccess, toFetchError, tooLarge } from "./errors.ts";
import { FetchError, type GetOptions, type ResponseHead } from "./http.ts";

type RawHeaders = Record<string, string | string[] | undefined>;

/** These hold one value, so a repeat is a server's slip and not a list. */
const SINGLE_VALUED = new Set(["location", "content-type", "retry-after", "etag", "last-modified", "date"]);
/** A repeat of these starts afresh, and their values hold commas of their own. */
const BY_LINE = new Set(["set-cookie", "x-robots-tag"]);
/** The status of an error is its answer, so its body is not waited for long. */
const ERROR_BODY_MS = 1000;

/**
 * Sends one request and collects the body as it was sent. It uses undici's `dispatch`, because `request` heeds no abort
 * until it has a connection, and does not tell when the request leaves.
 */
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
    let open: Dispatcher.DispatchController | undefined;
    let settled = false;
    let errorBody: NodeJS.Timeout | undefined;

    const hangUp = (): void => open?.abort(new Error("the rest of the answer is not wanted"));
    const settle = (): void => {
      settled = true;
      clearTimeout(timer);
      clearTimeout(errorBody);
      signal?.removeEventListener("abort", onAbort);
      // A short unwanted body ends within this turn of the event loop, which keeps its connection for reuse.
      if (open) setImmediate(hangUp);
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
        open = controller;
        if (settled) hangUp();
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
        open = undefined;
        finish();
      },
      onResponseError(_, error) {
        open = undefined;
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
