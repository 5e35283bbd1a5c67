import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "../schemas/errors.ts";

const FORMAT = 1;
const TIMEOUT_MS = 5000;
const BACKOFF_MS = [500, 2000];

export interface Notice {
  event: string;
  /** One line, which Slack and similar services display. */
  text: string;
}

/** Posts a notice as JSON, with two retries. Returns null, or an error text that never contains the URL. */
export async function postNotice<N extends Notice>(url: string, notice: N): Promise<string | null> {
  // Chat servers read these as markup, which can mention everyone.
  const text = notice.text.replace(/[<>&@]/g, " ");
  const body = JSON.stringify({ format: FORMAT, ...notice, text });
  for (let tried = 0; ; tried++) {
    const failure = await post(url, body);
    if (!failure || tried === BACKOFF_MS.length) return failure;
    await sleep(BACKOFF_MS[tried]);
  }
}

async function post(url: string, body: string): Promise<string | null> {
  try {
    const headers = { "content-type": "application/json" };
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(url, { method: "POST", headers, body, signal, redirect: "manual" });
    await response.body?.cancel();
    return response.ok ? null : `HTTP ${response.status}`;
  } catch (error) {
    return codeOf(error instanceof Error && error.cause) ?? "no answer";
  }
}
