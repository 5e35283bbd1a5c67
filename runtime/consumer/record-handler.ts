import { partitionKey, type TopicPartition } from "../../connectors/log/log.ts";
import { codeOf, isDiskFull, messageOf, UserError } from "../../schemas/errors.ts";
import type { DeadLetter } from "../../schemas/records/rejections.ts";
import { type RecordOf, type TopicName, topicNamed } from "../../schemas/topics.ts";
import { delay } from "../async.ts";
import { Interrupted } from "../outage-retry.ts";
import type { Delivery, Outputs, Processor, Takeover } from "../processor.ts";
import { asForgotten, redact } from "../sparing.ts";
import type { Runtime, Stage } from "../stage.ts";
import type { Replay } from "../state/replay.ts";
import { PoisonPill } from "./poison-pill.ts";
import { produce } from "./produce.ts";

const TRIES = 3;
const RETRY_MS = 100;
const EXCERPT_BYTES = 4096;

/** A record as read, before decoding. */
export interface Received<N extends TopicName> extends TopicPartition<N> {
  offset: number;
  bytes: Buffer;
  takeover?: Takeover;
}

/** Takes records to their end: outputs that are durable, or a dead letter. */
export class Attempts<In extends TopicName, Out extends TopicName> {
  readonly #stage: Stage<In, Out>;
  readonly #processor: Processor<In, Out>;
  readonly #runtime: Runtime;
  readonly #replay: Replay;

  constructor(stage: Stage<In, Out>, processor: Processor<In, Out>, runtime: Runtime, replay: Replay) {
    this.#replay = replay;
    this.#stage = stage;
    this.#processor = processor;
    this.#runtime = runtime;
  }

  /** Throws `Interrupted` if the signal cuts it short, and any error that should stop the process. */
  async settle(records: Received<In>[], signal: AbortSignal): Promise<void> {
    const replay = this.#replay;
    const generation = this.#stage.cumulative ? replay.wholeGeneration : replay.generation;
    const decoded: Delivery<In>[] = [];
    for (const { bytes, ...place } of records) {
      try {
        const value = this.#runtime.topics.codec(place.topic).decode(bytes);
        if (!replay.takes(place, place.offset, replay.begun.part && subjectOf(place.topic, value))) continue;
        const replayed = place.offset < replay.reached(place);
        decoded.push({ ...place, value, generation, replayed } as unknown as Delivery<In>);
      } catch (error) {
        if (!replay.takes(place, place.offset, null)) continue;
        await this.#bury(place, error, { subject: null, excerpt: bytes.subarray(0, EXCERPT_BYTES) }, {}, signal);
      }
    }
    const deliveries = await this.#withoutErased(decoded, signal);
    if (deliveries.length === 1 || (deliveries.length > 1 && (await this.#try(deliveries, signal)))) {
      for (const delivery of deliveries) await this.#settleAlone(delivery, signal);
    }
    const processor = this.#stage.name;
    for (const { topic } of records) this.#runtime.metrics.recordsIn.inc({ processor, topic });
  }

  /** No processor sees what is erased. It is abandoned, so that nothing waits for it. */
  async #withoutErased(deliveries: Delivery<In>[], signal: AbortSignal): Promise<Delivery<In>[]> {
    const left: Delivery<In>[] = [];
    for (const delivery of deliveries) {
      const value = redact(delivery.topic as In, delivery.value as RecordOf<In>, this.#runtime.topics.erasures);
      if (value) left.push(Object.assign(delivery, { value }));
      else
        await produce(this.#stage, asForgotten(this.#processor.abandon?.(delivery, "") ?? {}), this.#runtime, signal);
    }
    return left;
  }

  async #settleAlone(delivery: Delivery<In>, signal: AbortSignal): Promise<void> {
    // Trying a lease again would ask the site again, which only the frontier may decide.
    const tries = this.#stage.leases ? 1 : TRIES;
    for (let tried = 1; ; tried++) {
      const failure = await this.#try([delivery], signal);
      if (!failure) return;
      if (tried < tries && !(failure.error instanceof PoisonPill)) {
        await delay(RETRY_MS * tried, signal);
        continue;
      }
      const subject = subjectOf(delivery.topic as In, delivery.value as RecordOf<In>);
      const beside = this.#processor.abandon?.(delivery, messageOf(failure.error)) ?? {};
      return this.#bury(delivery, failure.error, { subject, excerpt: null }, beside, signal);
    }
  }

  /** Null on success. */
  async #try(deliveries: Delivery<In>[], signal: AbortSignal): Promise<{ error: unknown } | null> {
    const { metrics, outages, logger } = this.#runtime;
    const processor = this.#stage.name;
    try {
      const stopTimer = metrics.latency.startTimer({ processor });
      const outputs = await outages.retry(
        () => this.#process(deliveries, signal),
        signal,
        () => metrics.errors.inc({ processor, kind: "outage" }),
      );
      stopTimer();
      metrics.batchSize.observe({ processor }, deliveries.length);
      await produce(this.#stage, outputs, this.#runtime, signal);
      return null;
    } catch (error) {
      if (blamesNoRecord(error)) throw error;
      if (signal.aborted) throw new Interrupted();
      if (!(error instanceof PoisonPill)) metrics.errors.inc({ processor, kind: "retry" });
      logger.debug({ processor, err: error }, "A try failed");
      return { error };
    }
  }

  /** A lease mostly waits, and comes back as another record, so the visitor guards what is done with its answer. */
  #process(deliveries: Delivery<In>[], signal: AbortSignal): Promise<Outputs<Out>> {
    const { name, leases } = this.#stage;
    const work = (): Promise<Outputs<Out>> => this.#processor.process(deliveries, signal);
    if (leases) return work();
    const names = deliveries.map((at) => `${name} ${this.#replay.generation} ${partitionKey(at)}@${at.offset}`);
    return this.#runtime.crashes.run(names, work);
  }

  async #bury(
    { topic, partition, offset }: TopicPartition & { offset: number },
    cause: unknown,
    about: Pick<DeadLetter, "subject" | "excerpt">,
    beside: Outputs<Out>,
    signal: AbortSignal,
  ): Promise<void> {
    const { metrics, logger } = this.#runtime;
    const processor = this.#stage.name;
    const error = messageOf(cause);
    const letter = { processor, topic, partition, offset, generation: this.#replay.generation, error, ...about };
    await produce(this.#stage, { "dead-letters": [letter] }, this.#runtime, signal);
    await produce(this.#stage, beside, this.#runtime, signal);
    metrics.errors.inc({ processor, kind: "dead-letter" });
    logger.warn({ processor, topic, partition, offset, url: about.subject?.url }, `Dead letter: ${error}`);
  }
}

function subjectOf<N extends TopicName>(topic: N, value: RecordOf<N>): DeadLetter["subject"] {
  return topicNamed(topic).subject?.(value) ?? null;
}

/** These would fail every record alike, so they stop the process rather than turn good records into dead letters. */
function blamesNoRecord(error: unknown): boolean {
  return (
    error instanceof Interrupted ||
    error instanceof UserError ||
    isDiskFull(error) ||
    /^(SQLITE_(IOERR|BUSY|CORRUPT|READONLY|CANTOPEN)|EROFS|EACCES|EIO|EMFILE)/.test(codeOf(error) ?? "")
  );
}
