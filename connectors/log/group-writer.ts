// Group commit: items added during one write are batched into the next, since a write costs far more than an item.
import { setImmediate as nextTurn } from "node:timers/promises";

interface PendingWrite<T> {
  items: T[];
  resolve(): void;
  reject(error: unknown): void;
}

export class GroupWriter<T> {
  readonly #write: (items: T[]) => Promise<void> | void;
  #waiting: PendingWrite<T>[] = [];
  #writing: Promise<void> | null = null;

  constructor(write: (items: T[]) => Promise<void> | void) {
    this.#write = write;
  }

  add(items: T[]): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ items, resolve, reject });
      this.#writing ??= this.#writeAll();
    });
  }

  async settled(): Promise<void> {
    await this.#writing;
  }

  async #writeAll(): Promise<void> {
    while (this.#waiting.length > 0) {
      await nextTurn();
      const group = this.#waiting;
      this.#waiting = [];
      try {
        await this.#write(group.flatMap(({ items }) => items));
        for (const { resolve } of group) resolve();
      } catch (error) {
        for (const { reject } of group) reject(error);
      }
    }
    this.#writing = null;
  }
}
