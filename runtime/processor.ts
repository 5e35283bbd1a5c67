// The contract between a processor and the runner (consumer/runner.ts), which reads, retries and commits for it.
import type { Refusal } from "../schemas/reasons.ts";
import type { RecordOf, TopicName } from "../schemas/topics.ts";
import type { DeliveryPolicy } from "./consumer/offsets.ts";

/** A decoded record and its position in the log. Over several topics it is a union that `topic` tells apart. */
export type Entry<N extends TopicName> = N extends TopicName
  ? { topic: N; value: RecordOf<N>; partition: number; offset: number }
  : never;

export type Delivery<N extends TopicName> = Entry<N> & {
  /** The processor's latest replay, or 0. Results carry it, so that readers keep the newest. */
  generation: number;
  /** An earlier generation already processed this record. */
  replayed: boolean;
};

/** Records to produce, by topic. Topics are written in the order that the topology lists them, each durably. */
export type Outputs<N extends TopicName> = { [T in N]?: RecordOf<T>[] };

/**
 * A function from input records to output records. Delivery is at least once, so every effect must be idempotent.
 * An `Outage` is retried until it ends, and a `UserError` stops the process. After any other error each record is
 * retried alone, and then becomes a dead letter.
 */
export interface Processor<In extends TopicName, Out extends TopicName> {
  /** Calls of `process` in flight at once. At 1, each partition's records arrive in the order of the log. */
  concurrency: number;
  /** Without it, each call gets one record. A batch is launched when it is full or its first record has waited. */
  batch?: { size: number; waitMs: number };
  /** `stopping` aborts when the process is told to stop; a call that then throws is neither retried nor committed. */
  process(deliveries: Delivery<In>[], stopping: AbortSignal): Promise<Outputs<Out>>;
  /** What to produce for a record that is erased or has become a dead letter, so that nothing waits for its result. */
  abandon?(delivery: Delivery<In>, why: Refusal): Outputs<Out>;
  /** By default `AT_LEAST_ONCE`. */
  delivery?: DeliveryPolicy;
}

/** Joins the outputs of several records. */
export function mergeOutputs<N extends TopicName>(all: Outputs<N>[]): Outputs<N> {
  const merged: Record<string, unknown[]> = {};
  for (const outputs of all) {
    for (const [topic, values] of Object.entries<unknown[] | undefined>(outputs)) {
      merged[topic] = (merged[topic] ?? []).concat(values ?? []);
    }
  }
  return merged as Outputs<N>;
}

/** Makes `process` from a function of one record. */
export function eachRecord<In extends TopicName, Out extends TopicName>(
  processOne: (delivery: Delivery<In>, stopping: AbortSignal) => Promise<Outputs<Out>>,
): Processor<In, Out>["process"] {
  return async (deliveries, stopping) =>
    mergeOutputs(await Promise.all(deliveries.map((delivery) => processOne(delivery, stopping))));
}
