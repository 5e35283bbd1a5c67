import type { Bounds, Place } from "../connectors/log/log.ts";
import type { RecordOf, TopicName } from "../schemas/topics.ts";
import type { Journal } from "./journal.ts";
import type { Entry } from "./processor.ts";

/** Every record within the bounds, erased or not. One that cannot be decoded is left to the dead letters. */
export async function* scan<N extends TopicName>(journal: Journal, partitions: Bounds<N>[]): AsyncGenerator<Entry<N>> {
  for (const { topic, partition, start, end } of partitions) {
    const reader = journal.reader({ topic, partition });
    const decoded = (bytes: Buffer): unknown => {
      try {
        return journal.codec(topic).decode(bytes);
      } catch {
        return null;
      }
    };
    try {
      for (let from = start; from < end; ) {
        const { records, next } = await reader.read(from);
        from = next;
        for (const { offset, value: bytes } of records) {
          const value = offset < end && decoded(bytes);
          if (value) yield { topic, partition, offset, value } as Entry<N>;
        }
      }
    } finally {
      reader.close();
    }
  }
}

/** Null if `forget` has purged it. */
export type RecordAt = <N extends TopicName>(place: Place<N> & { offset: number }) => Promise<RecordOf<N> | null>;

export function recordsIn(journal: Journal): RecordAt {
  return async <N extends TopicName>({ topic, partition, offset: start }: Place<N> & { offset: number }) => {
    for await (const { value } of scan(journal, [{ topic, partition, start, end: start + 1 }])) {
      return value as RecordOf<N>;
    }
    return null;
  };
}
