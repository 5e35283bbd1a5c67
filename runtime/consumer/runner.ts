// The consumer loop that runs a processor. For each assignment of partitions it prefetches records, has them processed
// in batches up to the processor's concurrency, and commits offsets. `processBatch` is the order of those steps.

import type { TopicPartition } from "../../connectors/log/log.ts";
import { type Assignment, partitionKey } from "../../connectors/log/log.ts";
import type { TopicName } from "../../schemas/topics.ts";
import { runAll } from "../async.ts";
import { unlessInterrupted } from "../outage-retry.ts";
import type { Processor } from "../processor.ts";
import type { Runtime, Stage } from "../stage.ts";
import { whileMember } from "./group.ts";
import { AT_LEAST_ONCE, Committer, committing } from "./offsets.ts";
import type { RawRecord } from "./prefetch.ts";
import { PrefetchBuffer } from "./prefetch.ts";
import { initMetrics, produce } from "./produce.ts";
import { type RecordHandler, recordHandler } from "./record-handler.ts";

/** Runs one processor until `stopping` aborts, then lets the work in flight finish. */
export function runProcessor<In extends TopicName, Out extends TopicName>(
  stage: Stage<In, Out>,
  processor: Processor<In, Out>,
  runtime: Runtime,
  stopping: AbortSignal,
): Promise<void> {
  const { topics, settings, settingsChanged, outages, crashes } = runtime;
  const { concurrency, batch = { size: 1, waitMs: 0 }, delivery = AT_LEAST_ONCE } = processor;
  initMetrics(stage, runtime);

  /** The commit order. A crash between any two steps repeats the records, and never loses them. */
  async function processBatch(
    records: RawRecord<In>[],
    handler: RecordHandler<In, Out>,
    signal: AbortSignal,
  ): Promise<void> {
    // 1. Note that the records are in flight. By default this commits nothing.
    for (const { from, offset } of records) from.offsets.started?.(offset);
    for (const { from } of records) from.commit();
    await handler.handle(records, signal, async (deliveries) => {
      // 2. Effects: the processor writes its blobs, documents or vectors.
      const outputs = await handler.process(deliveries, signal);
      // 3. Outputs: topic by topic, each durable before the next.
      await produce(stage, outputs, runtime, signal);
    });
    // 4. Offsets, now that each record has its outputs or a dead letter.
    for (const { from, offset } of records) from.offsets.finished(offset, signal.aborted);
    for (const { from } of records) from.commit();
  }

  /** Works under one assignment and one replay generation. */
  async function consume(assignment: Assignment<In>, scope: AbortController): Promise<void> {
    const { signal } = scope;
    const committed = await outages.retry(() => topics.committed(stage.name, stage.inputs), signal);
    const replay = settings.replayOf(stage.name);
    const { generation } = replay;
    const handler = recordHandler(stage, processor, runtime, replay);
    const committer = new Committer(assignment, outages);
    const buffer = new PrefetchBuffer<In>(runtime);
    const inFlight = new Set<Promise<void>>();
    const failures: unknown[] = [];
    crashes.review();

    function prefetch(partition: TopicPartition<In>): Promise<void> {
      // An offset from before the latest replay is ignored. That is how a replay seeks back, also after a crash.
      const last = committed.find((at) => partitionKey(at) === partitionKey(partition) && at.generation >= generation);
      const offsets = delivery.track(partition, last);
      const commit = committing(offsets, { ...partition, generation }, committer);
      return buffer.fill({ partition, offsets, commit }, replay, signal);
    }

    function launch(records: RawRecord<In>[]): void {
      const work: Promise<void> = unlessInterrupted(processBatch(records, handler, signal))
        .catch((error: unknown) => {
          failures.push(error);
          scope.abort();
        })
        .finally(() => {
          inFlight.delete(work);
          buffer.changed.notifyAll();
        });
      inFlight.add(work);
    }

    async function dispatch(): Promise<void> {
      while (!signal.aborted) {
        const waitMs = inFlight.size < concurrency ? buffer.readyIn(batch) : Number.POSITIVE_INFINITY;
        if (waitMs > 0) await buffer.changed.wait(signal, waitMs);
        else launch(buffer.take(batch.size));
      }
    }

    async function endAtNextReplay(): Promise<void> {
      while (!signal.aborted && settings.generation(stage.name) === generation) await settingsChanged.wait(signal);
      scope.abort();
    }

    const loops = [...assignment.partitions.map(prefetch), dispatch(), committer.run(signal), endAtNextReplay()];
    await unlessInterrupted(
      runAll(scope, loops)
        .finally(() => Promise.all(inFlight))
        .then(() => committer.flush(signal)),
    );
    if (failures.length > 0) throw failures[0];
  }

  return whileMember(stage, runtime, stopping, consume);
}
