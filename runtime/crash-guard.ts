import { idOf } from "../schemas/ids.ts";
import type { CrashLedger } from "./crash-ledger.ts";
import { Bell } from "./signals.ts";

const MOST_CRASHES = 3;
/** How long a suspect waits for other work to end. */
const CLEARING_MS = 5000;
const NEVER = new AbortController().signal;

/** Trying again as it is cannot help: a batch must be split, and a record alone becomes a dead letter. */
export class Suspected extends Error {}

/**
 * Keeps one record from crashing its process for ever. Whatever was under way at a crash is tried again with nothing
 * beside it, so that the next crash has one suspect, and is refused after its third.
 */
export class CrashGuard {
  readonly #ledger: CrashLedger;
  readonly #quiet = new Bell();
  #ordinary = 0;
  /** Settles when the suspects that are waiting have all been tried. */
  #trials: Promise<unknown> | null = null;

  constructor(ledger: CrashLedger) {
    this.#ledger = ledger;
  }

  /** Call it on taking over work, which a process that died may have had. */
  review(): void {
    this.#ledger.review();
  }

  /** Each name stands for one record. `work` must not call this again. */
  async run<T>(names: string[], work: () => Promise<T>): Promise<T> {
    const ids = names.map((name) => idOf(name));
    const suspect = ids.find((id) => this.#ledger.crashesOf(id) > 0);
    if (suspect === undefined) return this.#besideOthers(ids, work);
    if (ids.length > 1) throw new Suspected("A record of this batch was under way at a crash");
    if (this.#ledger.crashesOf(suspect) >= MOST_CRASHES) {
      throw new Suspected(`The process died ${MOST_CRASHES} times while it worked on this record`);
    }
    const result = await this.#alone(() => this.#ledger.noting(ids, work));
    this.#ledger.acquit(suspect);
    return result;
  }

  async #besideOthers<T>(ids: string[], work: () => Promise<T>): Promise<T> {
    while (this.#trials) await this.#trials;
    this.#ordinary++;
    try {
      return await this.#ledger.noting(ids, work);
    } finally {
      if (--this.#ordinary === 0) this.#quiet.ring();
    }
  }

  #alone<T>(work: () => Promise<T>): Promise<T> {
    const trial = (this.#trials ?? Promise.resolve()).then(async () => {
      if (this.#ordinary > 0) await this.#quiet.wait(NEVER, CLEARING_MS);
      return work();
    });
    const over: Promise<void> = trial
      .catch(() => {})
      .then(() => {
        if (this.#trials === over) this.#trials = null;
      });
    this.#trials = over;
    return trial;
  }
}
