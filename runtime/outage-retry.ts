// Retries with exponential backoff for as long as a service is unavailable. No record is blamed for an outage.

import type { Logger } from "../connectors/logger.ts";
import type { Metrics } from "../connectors/metrics.ts";
import { Outage } from "../schemas/errors.ts";
import { delay } from "./async.ts";

const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 3000;
/** A short outage, as when a leader moves, is not worth a line in the log. */
const REPORT_AFTER_MS = 1000;
const REPORT_EVERY_MS = 60_000;

/** The labels of the outage gauge. Any other service counts as `other`. */
const SERVICES = ["kafka", "s3", "registry", "qdrant"];

/** Work was given up because it was told to stop. It is not committed, so its next owner does it. */
export class Interrupted extends Error {}

export async function unlessInterrupted(work: Promise<unknown>): Promise<void> {
  try {
    await work;
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
  }
}

/** Logs each outage once, however many callers meet it. */
export class OutageRetrier {
  readonly #logger: Logger;
  readonly #reportedAt = new Map<string, number>();
  readonly #gauge: Metrics["outage"] | undefined;
  /** By label: the callers that have waited longer than `REPORT_AFTER_MS`. */
  readonly #waiting = new Map<string, Set<symbol>>();

  constructor(logger: Logger, metrics?: Metrics) {
    this.#logger = logger;
    this.#gauge = metrics?.outage;
    for (const service of [...SERVICES, "other"]) {
      this.#waiting.set(service, new Set());
      this.#gauge?.set({ service }, 0);
    }
  }

  /** Tries until `action` ends without an `Outage`. It tries once even if the signal has aborted. */
  async retry<T>(action: () => Promise<T>, signal: AbortSignal, onOutage?: () => void): Promise<T> {
    const since = Date.now();
    const caller = Symbol();
    let service = null;
    try {
      for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(waitMs * 2, LONGEST_WAIT_MS)) {
        try {
          const result = await action();
          if (service && this.#reportedAt.delete(service)) this.#logger.info(`${service} is back`);
          return result;
        } catch (error) {
          if (!(error instanceof Outage)) throw error;
          onOutage?.();
          service = serviceOf(error);
          if (Date.now() - since >= REPORT_AFTER_MS) {
            this.#report(service, error);
            this.#note(caller, service);
          }
          if (!(await delay(waitMs, signal))) throw new Interrupted();
        }
      }
    } finally {
      if (service) this.#note(caller, null);
    }
  }

  #note(caller: symbol, service: string | null): void {
    const label = service && (SERVICES.find((name) => new RegExp(`^(the )?${name}`, "i").test(service)) ?? "other");
    for (const [each, callers] of this.#waiting) {
      if (each === label) callers.add(caller);
      else callers.delete(caller);
      this.#gauge?.set({ service: each }, Number(callers.size > 0));
    }
  }

  #report(service: string, outage: Outage): void {
    if (Date.now() - (this.#reportedAt.get(service) ?? 0) < REPORT_EVERY_MS) return;
    this.#reportedAt.set(service, Date.now());
    this.#logger.warn(`${outage.message.replace(/\.$/, "")}. Waiting for it; nothing is lost.`);
  }
}

/** Connectors word an outage as "<service> cannot be reached: <cause>". */
function serviceOf({ message }: Outage): string {
  return message.split(" cannot ")[0] ?? message;
}
