/** The offset up to which one partition is finished, when its records finish in any order. */
export class Progress {
  /** In the order read, which a Set keeps. */
  readonly #unfinished = new Set<number>();
  #readUntil: number;

  constructor(start: number) {
    this.#readUntil = start;
  }

  read(offsets: number[], next: number): void {
    for (const offset of offsets) this.#unfinished.add(offset);
    this.#readUntil = next;
  }

  finish(offset: number): void {
    this.#unfinished.delete(offset);
  }

  /** Safe to commit: never past an unfinished record. */
  get offset(): number {
    return this.#unfinished.values().next().value ?? this.#readUntil;
  }
}
