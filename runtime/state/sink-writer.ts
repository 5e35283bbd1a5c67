// Keeps an outside store equal to the newest records of a topic, even when workers overlap. A worker can freeze between
// choosing a record and storing it, and wake after its successor has stored a newer one. So after each write it reads
// the log to its end, and writes again whatever has been replaced meanwhile. Conditional writes would not do: they
// cannot tell a document that a newer record has deleted from one that was never written.
import { partitionKey } from "../../connectors/log/log.ts";
import type { RecordOf, TopicName } from "../../schemas/topics.ts";
import { redact } from "../../schemas/topics.ts";
import type { OutageRetrier } from "../outage-retry.ts";
import type { Entry } from "../processor.ts";
import type { TopicClient } from "../topic-client.ts";
import { recordsIn } from "../topic-client.ts";
import type { NewestOffsets } from "./newest.ts";
import type { View } from "./view.ts";

/** A record to store. If it is erased, whatever is stored for its subject must go instead. */
export interface SinkWrite<N extends TopicName> {
  entry: Entry<N>;
  isErased: boolean;
}

/** Has `store` write those of the records that are the newest. Each call gets at most one for a page or image. */
export type SinkWriter = <N extends TopicName>(
  offsets: View<NewestOffsets<N>>,
  entries: Entry<N>[],
  store: (writes: SinkWrite<N>[]) => Promise<void>,
) => Promise<void>;

export interface SinkWriterDependencies {
  topics: TopicClient;
  settings: View<unknown>;
  outages: OutageRetrier;
  /** The process's, since a late write must be corrected even when its partition has gone to another worker. */
  stopping: AbortSignal;
}

export function createSinkWriter({ topics, settings, outages, stopping }: SinkWriterDependencies): SinkWriter {
  const recordAt = recordsIn(topics);

  async function corrections<N extends TopicName>(
    offsets: View<NewestOffsets<N>>,
    writes: SinkWrite<N>[],
  ): Promise<SinkWrite<N>[]> {
    const bounds = await topics.bounds(["settings", ...new Set(writes.map(({ entry }) => entry.topic))]);
    const ends = bounds.map(({ topic, partition, end }) => ({ topic, partition, offset: end - 1 }));
    const partitions = new Set(writes.map(({ entry }) => partitionKey(entry)));
    await settings.catchUp(ends.filter(({ topic }) => topic === "settings"));
    await offsets.catchUp(ends.filter((end) => partitions.has(partitionKey(end))));
    const newer: SinkWrite<N>[] = [];
    for (const { entry, isErased } of writes) {
      const offset = offsets.state.newest(entry) ?? entry.offset;
      if (offset === entry.offset && isErased) continue;
      const logged = offset === entry.offset ? entry.value : await recordAt({ ...entry, offset });
      const value = logged && redact(entry.topic as N, logged as RecordOf<N>, topics.erasures);
      if (value === entry.value) continue;
      newer.push({ entry: { ...entry, offset, value: value ?? entry.value }, isErased: !value });
    }
    return newer;
  }

  return async (offsets, entries, store) => {
    await offsets.catchUp(entries);
    let writes = entries
      .filter((entry) => offsets.state.newest(entry) === entry.offset)
      .map((entry) => ({ entry, isErased: false }));
    try {
      if (writes.length > 0) await store(writes);
    } finally {
      // Also after a failure, since a write whose response timed out in a freeze may have been made.
      while (writes.length > 0) {
        writes = await outages.retry(() => corrections(offsets, writes), stopping);
        if (writes.length > 0) await outages.retry(() => store(writes), stopping);
      }
    }
  };
}
