import { type Claim, placeKey } from "../connectors/log/log.ts";
import type { TopicName } from "../schemas/topics.ts";
import { Attempts } from "./attempts.ts";
import { Committer } from "./committer.ts";
import { Inbox, type Waiting } from "./inbox.ts";
import { whileMember } from "./membership.ts";
import { unlessInterrupted } from "./patience.ts";
import type { Processor } from "./processor.ts";
import { announce } from "./producing.ts";
import { together, withScope } from "./signals.ts";
import type { Runtime, Stage } from "./stage.ts";

/**
 * Runs one processor until `stopping` aborts, then lets the work in flight finish. For each record the order is: effects,
 * then outputs, then the offset, which never passes unfinished work.
 */
export function runProcessor<In extends TopicName, Out extends TopicName>(
  stage: Stage<In, Out>,
  processor: Processor<In, Out>,
  runtime: Runtime,
  stopping: AbortSignal,
): Promise<void> {
  announce(stage, runtime);
  return withScope([stopping], (life) => new Runner(stage, processor, runtime, life).run());
}

class Runner<In extends TopicName, Out extends TopicName> {
  readonly #stage: Stage<In, Out>;
  readonly #processor: Processor<In, Out>;
  readonly #runtime: Runtime;
  readonly #attempts: Attempts<In, Out>;
  readonly #life: AbortController;
  readonly #inFlight = new Set<Promise<void>>();
  readonly #failures: unknown[] = [];
  #inbox: Inbox<In> | null = null;

  constructor(stage: Stage<In, Out>, processor: Processor<In, Out>, runtime: Runtime, life: AbortController) {
    this.#stage = stage;
    this.#processor = processor;
    this.#runtime = runtime;
    this.#attempts = new Attempts(stage, processor, runtime);
    this.#life = life;
  }

  async run(): Promise<void> {
    try {
      await whileMember(this.#stage, this.#runtime, this.#life.signal, (claim, scope) => this.#work(claim, scope));
    } finally {
      this.#life.abort();
      await Promise.all(this.#inFlight);
    }
    if (this.#failures.length > 0) throw this.#failures[0];
  }

  /** Works under one claim and one replay generation. */
  async #work(claim: Claim<In>, scope: AbortController): Promise<void> {
    const { journal, settings, patience } = this.#runtime;
    const { name, inputs, leases } = this.#stage;
    const { signal } = scope;
    const committed = await patience.waitOut(() => journal.committed(name, inputs), signal);
    const generation = settings.generation(name);
    const committer = new Committer(claim, patience);
    const inbox = new Inbox(this.#runtime, committer);
    this.#inbox = inbox;
    const filling = claim.partitions.map((place) => {
      // An offset from before the latest replay counts for nothing: that is how a replay seeks, also after a crash.
      const position = committed.find((each) => placeKey(each) === placeKey(place) && each.generation >= generation);
      const replayedUntil = settings.replayedUntil(name, place);
      return inbox.fill(place, { start: position?.offset ?? 0, generation, replayedUntil }, signal);
    });
    try {
      await together(scope, [
        ...filling,
        this.#dispatch(inbox, signal),
        committer.run(signal),
        this.#endAtReplay(generation, scope),
      ]);
    } finally {
      // Leases are already committed, so their requests run on without holding up the next owner.
      if (!leases) await Promise.all(this.#inFlight);
    }
    await committer.flush(signal);
  }

  async #dispatch(inbox: Inbox<In>, signal: AbortSignal): Promise<void> {
    const { concurrency, batch = { size: 1, waitMs: 0 } } = this.#processor;
    while (!signal.aborted) {
      const waitMs = this.#inFlight.size < concurrency ? inbox.readyIn(batch) : Number.POSITIVE_INFINITY;
      if (waitMs > 0) await inbox.bell.wait(signal, waitMs);
      else this.#launch(inbox.take(batch.size), signal);
    }
  }

  #launch(records: Waiting<In>[], claimEnded: AbortSignal): void {
    const { leases } = this.#stage;
    const finish = (): void => {
      for (const record of records) record.finish();
    };
    if (leases) finish();
    const settled = this.#attempts.settle(records, leases ? this.#life.signal : claimEnded);
    const flight: Promise<void> = unlessInterrupted(leases ? settled : settled.then(finish))
      .catch((error: unknown) => {
        this.#failures.push(error);
        this.#life.abort();
      })
      .finally(() => {
        this.#inFlight.delete(flight);
        this.#inbox?.bell.ring();
      });
    this.#inFlight.add(flight);
  }

  async #endAtReplay(generation: number, scope: AbortController): Promise<void> {
    const { settings, settingsChanged } = this.#runtime;
    while (!scope.signal.aborted && settings.generation(this.#stage.name) === generation) {
      await settingsChanged.wait(scope.signal);
    }
    scope.abort();
  }
}
