// What happens to a batch around the processor's own work: decoding, dropping erased records, retries and dead letters.
// A batch that fails is retried record by record, so that one bad record costs the others nothing.

import { partitionKey } from "../../connectors/log/log.ts";
import { codeOf, isDiskFull, messageOf, UserError } from "../../schemas/errors.ts";
import type { Refusal } from "../../schemas/reasons.ts";
import type { DeadLetter } from "../../schemas/records/rejections.ts";
import { type RecordOf, redact, type TopicName, topicNamed } from "../../schemas/topics.ts";
import { delay } from "../async.ts";
import { Interrupted } from "../outage-retry.ts";
import type { Delivery, Outputs, Processor } from "../processor.ts";
import type { Runtime, Stage } from "../stage.ts";
import type { Replay } from "../state/replay.ts";
import { AT_LEAST_ONCE } from "./offsets.ts";
import { PoisonPill } from "./poison-pill.ts";
import type { RawRecord } from "./prefetch.ts";
import { produce } from "./produce.ts";

const RETRY_MS = 100;
const EXCERPT_BYTES = 4096;
const FORGOTTEN: Refusal = { reason: "forgotten", detail: "erased by gleaner forget" };

type Work<In extends TopicName> = (deliveries: Delivery<In>[]) => Promise<void>;

export interface RecordHandler<In extends TopicName, Out extends TopicName> {
  /**
   * Resolves when `work` has succeeded on each record, or the record is a dead letter or is skipped. Throws
   * `Interrupted` if the signal cuts it short, and any error that should stop the process.
   */
  handle(records: RawRecord<In>[], signal: AbortSignal, work: Work<In>): Promise<void>;
  /** One call of the processor, repeated for as long as it meets an outage. */
  process(deliveries: Delivery<In>[], signal: AbortSignal): Promise<Outputs<Out>>;
}

export function recordHandler<In extends TopicName, Out extends TopicName>(
  stage: Stage<In, Out>,
  processor: Processor<In, Out>,
  runtime: Runtime,
  replay: Replay,
): RecordHandler<In, Out> {
  const { topics, metrics, outages, crashes, logger } = runtime;
  const { name } = stage;
  const policy = processor.delivery ?? AT_LEAST_ONCE;

  async function handle(records: RawRecord<In>[], signal: AbortSignal, work: Work<In>): Promise<void> {
    const deliveries = await withoutErased(await decode(records, signal), signal);
    const isDone = deliveries.length > 1 && !(await attempt(deliveries, signal, work));
    if (!isDone) for (const delivery of deliveries) await handleAlone(delivery, signal, work);
    for (const { from } of records) metrics.recordsIn.inc({ processor: name, topic: from.partition.topic });
  }

  async function process(deliveries: Delivery<In>[], signal: AbortSignal): Promise<Outputs<Out>> {
    const call = (): Promise<Outputs<Out>> => processor.process(deliveries, signal);
    const keyOf = (at: Delivery<In>): string => `${name} ${replay.generation} ${partitionKey(at)}@${at.offset}`;
    const guarded = policy.countsCrashes ? () => crashes.run(deliveries.map(keyOf), call) : call;
    const stopTimer = metrics.latency.startTimer({ processor: name });
    const outputs = await outages.retry(guarded, signal, () => metrics.errors.inc({ processor: name, kind: "outage" }));
    stopTimer();
    metrics.batchSize.observe({ processor: name }, deliveries.length);
    return outputs;
  }

  /** The records that the current replay takes. One that cannot be decoded becomes a dead letter. */
  async function decode(records: RawRecord<In>[], signal: AbortSignal): Promise<Delivery<In>[]> {
    const generation = stage.cumulative ? replay.wholeGeneration : replay.generation;
    const decoded: Delivery<In>[] = [];
    for (const { from, offset, bytes } of records) {
      const { topic, partition } = from.partition;
      try {
        const value = topics.codec(topic).decode(bytes);
        if (!replay.takes(from.partition, offset, replay.record.part && subjectOf(topic, value))) continue;
        const replayed = offset < replay.reached(from.partition);
        decoded.push({ topic, partition, offset, value, generation, replayed } as unknown as Delivery<In>);
      } catch (error) {
        if (!replay.takes(from.partition, offset, null)) continue;
        const excerpt = bytes.subarray(0, EXCERPT_BYTES);
        await deadLetter({ topic, partition, offset, error: messageOf(error), subject: null, excerpt }, signal);
      }
    }
    return decoded;
  }

  /** No processor sees what is erased. */
  async function withoutErased(deliveries: Delivery<In>[], signal: AbortSignal): Promise<Delivery<In>[]> {
    const left: Delivery<In>[] = [];
    for (const delivery of deliveries) {
      const value = redact(delivery.topic as In, delivery.value as RecordOf<In>, topics.erasures);
      if (value) left.push(Object.assign(delivery, { value }));
      else await abandon(delivery, FORGOTTEN, signal);
    }
    return left;
  }

  async function handleAlone(delivery: Delivery<In>, signal: AbortSignal, work: Work<In>): Promise<void> {
    for (let tried = 1; ; tried++) {
      const failure = await attempt([delivery], signal, work);
      if (!failure) return;
      if (tried < policy.tries && !(failure.error instanceof PoisonPill)) {
        await delay(RETRY_MS * tried, signal);
        continue;
      }
      const { topic, partition, offset, value } = delivery;
      const [error, subject] = [messageOf(failure.error), subjectOf(topic as In, value as RecordOf<In>)];
      await deadLetter({ topic, partition, offset, error, subject, excerpt: null }, signal);
      return abandon(delivery, { reason: "dead-letter", detail: error }, signal);
    }
  }

  /** Null on success. */
  async function attempt(
    deliveries: Delivery<In>[],
    signal: AbortSignal,
    work: Work<In>,
  ): Promise<{ error: unknown } | null> {
    try {
      await work(deliveries);
      return null;
    } catch (error) {
      if (isFatal(error)) throw error;
      if (signal.aborted) throw new Interrupted();
      if (!(error instanceof PoisonPill)) metrics.errors.inc({ processor: name, kind: "retry" });
      logger.debug({ processor: name, err: error }, "A try failed");
      return { error };
    }
  }

  async function deadLetter(failed: Omit<DeadLetter, "processor" | "generation">, signal: AbortSignal): Promise<void> {
    const letter = { ...failed, processor: name, generation: replay.generation };
    await produce(stage, { "dead-letters": [letter] }, runtime, signal);
    const { topic, partition, offset, subject, error } = failed;
    metrics.errors.inc({ processor: name, kind: "dead-letter" });
    logger.warn({ processor: name, topic, partition, offset, url: subject?.url }, `Dead letter: ${error}`);
  }

  function abandon(delivery: Delivery<In>, why: Refusal, signal: AbortSignal): Promise<void> {
    return produce(stage, processor.abandon?.(delivery, why) ?? {}, runtime, signal);
  }

  return { handle, process };
}

function subjectOf<N extends TopicName>(topic: N, value: RecordOf<N>): DeadLetter["subject"] {
  return topicNamed(topic).subject?.(value) ?? null;
}

/** These would fail every record alike, so they stop the process rather than turn good records into dead letters. */
function isFatal(error: unknown): boolean {
  return (
    error instanceof Interrupted ||
    error instanceof UserError ||
    isDiskFull(error) ||
    /^(SQLITE_(IOERR|BUSY|CORRUPT|READONLY|CANTOPEN)|EROFS|EACCES|EIO|EMFILE)/.test(codeOf(error) ?? "")
  );
}
