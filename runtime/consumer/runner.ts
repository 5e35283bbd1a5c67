import { type Assignment, partitionKey } from "../../connectors/log/log.ts";
import type { TopicName } from "../../schemas/topics.ts";
import { runAll, withScope } from "../async.ts";
import { unlessInterrupted } from "../outage-retry.ts";
import type { Processor } from "../processor.ts";
import type { Runtime, Stage } from "../stage.ts";
import { whileMember } from "./group.ts";
import { Committer } from "./offsets.ts";
import { Inbox, type Waiting } from "./prefetch.ts";
import { initMetrics } from "./produce.ts";
import { Attempts } from "./record-handler.ts";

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
  initMetrics(stage, runtime);
  return withScope([stopping], (life) => new Runner(stage, processor, runtime, life).run());
}

class Runner<In extends TopicName, Out extends TopicName> {
  readonly #stage: Stage<In, Out>;
  readonly #processor: Processor<In, Out>;
  readonly #runtime: Runtime;
  readonly #life: AbortController;
  readonly #inFlight = new Set<Promise<void>>();
  readonly #failures: unknown[] = [];
  #inbox: Inbox<In> | null = null;

  constructor(stage: Stage<In, Out>, processor: Processor<In, Out>, runtime: Runtime, life: AbortController) {
    this.#stage = stage;
    this.#processor = processor;
    this.#runtime = runtime;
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
  async #work(claim: Assignment<In>, scope: AbortController): Promise<void> {
    const { topics, settings, outages, crashes } = this.#runtime;
    const { name, inputs, leases = false } = this.#stage;
    const { signal } = scope;
    const committed = await outages.retry(() => topics.committed(name, inputs), signal);
    const replay = settings.replayOf(name);
    const { generation } = replay;
    const attempts = new Attempts(this.#stage, this.#processor, this.#runtime, replay);
    crashes.review();
    const committer = new Committer(claim, outages);
    const inbox = new Inbox(this.#runtime, committer);
    this.#inbox = inbox;
    const filling = claim.partitions.map((place) => {
      // An offset from before the latest replay counts for nothing: that is how a replay seeks, also after a crash.
      const position = committed.find(
        (each) => partitionKey(each) === partitionKey(place) && each.generation >= generation,
      );
      return inbox.fill(place, { position, replay, leases }, signal);
    });
    try {
      await runAll(scope, [
        ...filling,
        this.#dispatch(inbox, attempts, signal),
        committer.run(signal),
        this.#endAtReplay(generation, scope),
      ]);
    } finally {
      await Promise.all(this.#inFlight);
    }
    await committer.flush(signal);
  }

  async #dispatch(inbox: Inbox<In>, attempts: Attempts<In, Out>, signal: AbortSignal): Promise<void> {
    const { concurrency, batch = { size: 1, waitMs: 0 } } = this.#processor;
    while (!signal.aborted) {
      const waitMs = this.#inFlight.size < concurrency ? inbox.readyIn(batch) : Number.POSITIVE_INFINITY;
      if (waitMs > 0) await inbox.bell.wait(signal, waitMs);
      else this.#launch(inbox.take(batch.size), attempts, signal);
    }
  }

  #launch(records: Waiting<In>[], attempts: Attempts<In, Out>, claimEnded: AbortSignal): void {
    const finish = (): void => {
      // A lease that was cut short is dropped without an error. It stays open, for the next owner to hand back.
      if (this.#stage.leases && claimEnded.aborted) return;
      for (const record of records) record.finish();
    };
    for (const record of records) record.begin();
    const flight: Promise<void> = unlessInterrupted(attempts.settle(records, claimEnded).then(finish))
      .catch((error: unknown) => {
        this.#failures.push(error);
        this.#life.abort();
      })
      .finally(() => {
        this.#inFlight.delete(flight);
        this.#inbox?.bell.notifyAll();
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
