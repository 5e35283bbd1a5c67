import { type Claim, type Position, placeKey } from "../connectors/log/log.ts";
import type { TopicName } from "../schemas/topics.ts";
import type { Patience } from "./patience.ts";
import { Bell, pause } from "./signals.ts";

/** Each commit is a write, so they are spaced. A crash repeats at most this much finished work. */
const SPACING_MS = 50;

/** Commits the latest position of each partition as it moves. */
export class Committer<N extends TopicName> {
  readonly #claim: Claim<N>;
  readonly #patience: Patience;
  readonly #moved = new Map<string, Position<N>>();
  readonly #bell = new Bell();

  constructor(claim: Claim<N>, patience: Patience) {
    this.#claim = claim;
    this.#patience = patience;
  }

  advance(position: Position<N>): void {
    this.#moved.set(placeKey(position), position);
    this.#bell.ring();
  }

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      if (this.#moved.size === 0) await this.#bell.wait(signal);
      else await this.flush(signal).then(() => pause(SPACING_MS, signal));
    }
  }

  async flush(signal: AbortSignal): Promise<void> {
    const positions = [...this.#moved.values()];
    if (positions.length === 0) return;
    await this.#patience.waitOut(() => this.#claim.commit(positions), signal);
    for (const position of positions) {
      if (this.#moved.get(placeKey(position)) === position) this.#moved.delete(placeKey(position));
    }
  }
}
