// Retries with exponential backoff for as long as a service is unavailable. No record is blamed for an outage.
import type { Logger } from "../connectors/logger.ts";
import type { Metrics } from "../connectors/metrics.ts";
import type { Service } from "../schemas/errors.ts";
import { Outage, SERVICES } from "../schemas/errors.ts";
import { delay } from "./async.ts";

const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 3000;
/** A short outage, as when a leader moves, is not worth a line in the log. */
const REPORT_AFTER_MS = 1000;
const REPORT_EVERY_MS = 60_000;

/** Work was given up because it was told to stop. It is not committed, so its next owner does it. */
export class Interrupted extends Error {}

export async function unlessInterrupted(work: Promise<unknown>): Promise<void> {
  try {
    await work;
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
  }
}

export class OutageRetrier {
  readonly #logger: Logger;
  readonly #gauge: Metrics["outage"] | undefined;
  /** By service name, so that an outage is logged once however many callers meet it. */
  readonly #reportedAt = new Map<string, number>();
  /** The service of each caller that has waited longer than `REPORT_AFTER_MS`. */
  readonly #waiting = new Map<symbol, Service>();

  constructor(logger: Logger, metrics?: Metrics) {
    this.#logger = logger;
    this.#gauge = metrics?.outage;
    this.#updateGauge();
  }

  /** Tries until `action` ends without an `Outage`. It tries once even if the signal has aborted. */
  async retry<T>(action: () => Promise<T>, signal: AbortSignal, onOutage?: () => void): Promise<T> {
    const [since, caller] = [Date.now(), Symbol()];
    let name = null;
    try {
      for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(waitMs * 2, LONGEST_WAIT_MS)) {
        try {
          const result = await action();
          if (name && this.#reportedAt.delete(name)) this.#logger.info(`${name} is back`);
          return result;
        } catch (error) {
          if (!(error instanceof Outage)) throw error;
          onOutage?.();
          name = error.serviceName;
          if (Date.now() - since >= REPORT_AFTER_MS) this.#report(caller, error);
          if (!(await delay(waitMs, signal))) throw new Interrupted();
        }
      }
    } finally {
      if (this.#waiting.delete(caller)) this.#updateGauge();
    }
  }

  #report(caller: symbol, { service, serviceName, message }: Outage): void {
    this.#waiting.set(caller, service);
    this.#updateGauge();
    if (Date.now() - (this.#reportedAt.get(serviceName) ?? 0) < REPORT_EVERY_MS) return;
    this.#reportedAt.set(serviceName, Date.now());
    this.#logger.warn(`${message.replace(/\.$/, "")}. Waiting for it; nothing is lost.`);
  }

  #updateGauge(): void {
    const unavailable = new Set(this.#waiting.values());
    for (const service of SERVICES) this.#gauge?.set({ service }, Number(unavailable.has(service)));
  }
}
