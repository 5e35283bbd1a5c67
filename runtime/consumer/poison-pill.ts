// Finds poison pills: records that kill the process, and would do so again after every restart. Work in flight is noted
// in a file. What a dead process had noted is retried with nothing beside it, so that the next crash has one suspect,
// and a record becomes a dead letter after its third crash.
import { randomUUID } from "node:crypto";
import { closeSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import type { Database } from "better-sqlite3";
import { openDatabase, tryLock } from "../../connectors/sqlite.ts";
import { idOf } from "../../schemas/ids.ts";
import { Condition } from "../async.ts";

const MAX_CRASHES = 3;
/** How long a suspect waits for other work to end. */
const DRAIN_MS = 5000;
const NEVER = new AbortController().signal;

/** A retry as it is cannot help: a batch must be split, and a record alone becomes a dead letter. */
export class PoisonPill extends Error {}

export class PoisonPillGuard {
  readonly #counter: CrashCounter;
  readonly #idle = new Condition();
  #ordinary = 0;
  /** Settles when the suspects that are waiting have all been tried. */
  #isolated: Promise<unknown> | null = null;

  constructor(counter: CrashCounter) {
    this.#counter = counter;
  }

  /** Call it on taking over work, which a process that died may have had. */
  review(): void {
    this.#counter.review();
  }

  /** Each name identifies one record. `work` must not call this again. */
  async run<T>(names: string[], work: () => Promise<T>): Promise<T> {
    const ids = names.map((name) => idOf(name));
    const suspect = ids.find((id) => this.#counter.crashesOf(id) > 0);
    if (suspect === undefined) return this.#besideOthers(ids, work);
    if (ids.length > 1) throw new PoisonPill("A record of this batch was under way at a crash");
    if (this.#counter.crashesOf(suspect) >= MAX_CRASHES) {
      throw new PoisonPill(`The process died ${MAX_CRASHES} times while it worked on this record`);
    }
    const result = await this.#alone(() => this.#counter.noting(ids, work));
    this.#counter.clear(suspect);
    return result;
  }

  async #besideOthers<T>(ids: string[], work: () => Promise<T>): Promise<T> {
    while (this.#isolated) await this.#isolated;
    this.#ordinary++;
    try {
      return await this.#counter.noting(ids, work);
    } finally {
      if (--this.#ordinary === 0) this.#idle.notifyAll();
    }
  }

  #alone<T>(work: () => Promise<T>): Promise<T> {
    const attempt = (this.#isolated ?? Promise.resolve()).then(async () => {
      if (this.#ordinary > 0) await this.#idle.wait(NEVER, DRAIN_MS);
      return work();
    });
    const over: Promise<void> = attempt
      .catch(() => {})
      .then(() => {
        if (this.#isolated === over) this.#isolated = null;
      });
    this.#isolated = over;
    return attempt;
  }
}

const ID_LENGTH = 16;
const EMPTY = " ".repeat(ID_LENGTH);
/** The names carry the formats' version. */
const IN_FLIGHT = ".v1.flight";
const COUNTS = "counts.v1.db";
const REMEMBERED_MS = 30 * 86_400_000;

/**
 * Counts how often each piece of work was in flight when its process died. A process notes its work in a file, which
 * costs no flush since only the process is expected to die, and holds a lock that tells others whether it lives.
 */
export class CrashCounter {
  readonly #folder: string;
  readonly #name = randomUUID();
  readonly #lock: { close(): void } | null;
  readonly #counts: Database;
  readonly #freeSlots: number[] = [];
  #file: number | null;
  #slots = 0;
  #crashes = new Map<string, number>();

  constructor(folder: string) {
    mkdirSync(folder, { recursive: true });
    this.#folder = folder;
    this.#counts = openDatabase(join(folder, COUNTS));
    this.#counts.exec("CREATE TABLE IF NOT EXISTS counts (id TEXT PRIMARY KEY, crashes INTEGER, at INTEGER)");
    this.#lock = tryLock(join(folder, `${this.#name}.lock`));
    this.#file = openSync(join(folder, this.#name + IN_FLIGHT), "w");
  }

  /** Counts a crash for whatever dead processes of this folder had in flight. */
  review(): void {
    if (this.#file === null) return;
    const count = this.#counts.prepare(
      "INSERT INTO counts VALUES (:id, 1, :at) ON CONFLICT DO UPDATE SET crashes = crashes + 1, at = :at",
    );
    const countAll = this.#counts.transaction((ids: string[]) => {
      for (const id of ids) count.run({ id, at: Date.now() });
      this.#counts.prepare("DELETE FROM counts WHERE at < ?").run(Date.now() - REMEMBERED_MS);
    }).immediate;
    const files = existsSync(this.#folder) ? readdirSync(this.#folder) : [];
    for (const name of files
      .filter((file) => file.endsWith(IN_FLIGHT))
      .map((file) => file.slice(0, -IN_FLIGHT.length))) {
      const lock = name === this.#name ? null : tryLock(join(this.#folder, `${name}.lock`), 0);
      if (!lock) continue;
      const file = join(this.#folder, name + IN_FLIGHT);
      const noted = existsSync(file) ? readFileSync(file, "latin1") : "";
      // Removed first, because a crash that goes uncounted does less harm than one that is counted twice.
      this.#remove(name);
      lock.close();
      countAll([...new Set(noted.match(new RegExp(`[\\w-]{${ID_LENGTH}}`, "g")))]);
    }
    this.#crashes = new Map(this.#counts.prepare<[], [string, number]>("SELECT id, crashes FROM counts").raw().all());
  }

  crashesOf(id: string): number {
    return this.#crashes.get(id.slice(0, ID_LENGTH)) ?? 0;
  }

  clear(id: string): void {
    const short = id.slice(0, ID_LENGTH);
    if (this.#crashes.delete(short) && this.#counts.open) {
      this.#counts.prepare("DELETE FROM counts WHERE id = ?").run(short);
    }
  }

  /** Runs `work` with the ids, which are hashes, on file. */
  async noting<T>(ids: string[], work: () => Promise<T>): Promise<T> {
    const slots = ids.map((id) => this.#write(this.#freeSlots.pop() ?? this.#slots++, id.slice(0, ID_LENGTH)));
    try {
      return await work();
    } finally {
      for (const slot of slots) this.#freeSlots.push(this.#write(slot, EMPTY));
    }
  }

  /** From here on, the death of this process counts against no record. */
  close(): void {
    if (this.#file === null) return;
    closeSync(this.#file);
    this.#file = null;
    this.#remove(this.#name);
    this.#lock?.close();
    this.#counts.close();
  }

  #write(slot: number, text: string): number {
    if (this.#file !== null) writeSync(this.#file, text, slot * ID_LENGTH, "latin1");
    return slot;
  }

  #remove(name: string): void {
    for (const ending of [IN_FLIGHT, ".lock", ".lock-journal"])
      rmSync(join(this.#folder, name + ending), { force: true });
  }
}
