import { refuseOversized } from "../../connectors/log/log.ts";
import type { Erasures } from "../../schemas/erasures.ts";
import type { RecordOf, TopicName } from "../../schemas/topics.ts";
import { redact, TOPICS } from "../../schemas/topics.ts";
import type { Outputs } from "../processor.ts";
import type { Runtime, Stage } from "../stage.ts";

/** Writes a stage's outputs in the order of its topics, each durable before the next, and counts them. */
export async function produce(
  stage: Stage,
  made: Outputs<TopicName>,
  { topics, metrics, outages }: Runtime,
  signal: AbortSignal,
): Promise<void> {
  const processor = stage.name;
  const outputs = withoutErased(made, topics.erasures);
  // Everything is encoded first, so that a record which does not fit its schema leaves nothing half written.
  const writes = [...stage.outputs, "dead-letters" as const]
    .map((topic) => ({ topic, messages: topics.encode(topic, (outputs[topic] ?? []) as RecordOf<TopicName>[]) }))
    .filter(({ messages }) => messages.length > 0);
  for (const { messages } of writes) refuseOversized(messages);
  const noteOutage = (): void => metrics.errors.inc({ processor, kind: "outage" });
  for (const { topic, messages } of writes) {
    await outages.retry(() => topics.log.append(messages), signal, noteOutage);
    metrics.recordsOut.inc({ processor, topic }, messages.length);
  }
  for (const { reason } of outputs.rejections ?? []) metrics.rejections.inc({ processor, reason });
}

function withoutErased(outputs: Outputs<TopicName>, erasures: Erasures): Outputs<TopicName> {
  if (erasures.marks.size === 0) return outputs;
  const left = (Object.entries(outputs) as [TopicName, RecordOf<TopicName>[]?][]).map(([topic, values]) => [
    topic,
    TOPICS[topic].erasure.writtenAnyway ? values : values?.flatMap((value) => redact(topic, value, erasures) ?? []),
  ]);
  return Object.fromEntries(left);
}

/** Makes each of a stage's series exist from the start, so that a rate over it is 0 rather than absent. */
export function initMetrics({ name: processor, inputs, outputs }: Stage, { metrics }: Runtime): void {
  for (const topic of inputs) metrics.recordsIn.inc({ processor, topic }, 0);
  for (const topic of outputs) metrics.recordsOut.inc({ processor, topic }, 0);
  for (const kind of ["outage", "retry", "dead-letter"]) metrics.errors.inc({ processor, kind }, 0);
  metrics.latency.zero({ processor });
  metrics.batchSize.zero({ processor });
}
