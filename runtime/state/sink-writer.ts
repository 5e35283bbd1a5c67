import { partitionKey } from "../../connectors/log/log.ts";
import type { RecordOf, TopicName } from "../../schemas/topics.ts";
import type { OutageRetrier } from "../outage-retry.ts";
import type { Entry } from "../processor.ts";
import { redact } from "../sparing.ts";
import type { TopicClient } from "../topic-client.ts";
import { recordsIn } from "../topic-client.ts";
import type { View } from "./view.ts";

export interface Ranking<N extends TopicName> {
  /** The offset of the highest record of this one's subject, which lies in the same partition. */
  highest(entry: Entry<N>): number | undefined;
}

/** A record to store. If it is erased, whatever is stored for its subject must go instead. */
export interface Copy<N extends TopicName> {
  entry: Entry<N>;
  isErased: boolean;
}

/** Has `store` copy those of the records that no other outranks. It is given at most one of each subject a call. */
export type Mirror = <N extends TopicName>(
  ranking: View<Ranking<N>>,
  entries: Entry<N>[],
  store: (copies: Copy<N>[]) => Promise<void>,
) => Promise<void>;

export interface MirrorNeeds {
  topics: TopicClient;
  settings: View<unknown>;
  outages: OutageRetrier;
  /** The process's, since a late write must be mended even when its partition has gone to another worker. */
  stopping: AbortSignal;
}

/**
 * A worker can freeze between choosing a record and storing it, and wake after its successor has stored a newer one. So
 * each write is followed by a look at the end of the log, and by another write of whatever has been overtaken. The last
 * write of a subject is then always of its highest record. Conditional writes would not do: they cannot tell a document
 * that a newer record has deleted from one that was never written.
 */
export function createMirror({ topics, settings, outages, stopping }: MirrorNeeds): Mirror {
  const recordAt = recordsIn(topics);

  async function overtaken<N extends TopicName>(ranking: View<Ranking<N>>, copies: Copy<N>[]): Promise<Copy<N>[]> {
    const bounds = await topics.bounds(["settings", ...new Set(copies.map(({ entry }) => entry.topic))]);
    const ends = bounds.map(({ topic, partition, end }) => ({ topic, partition, offset: end - 1 }));
    const places = new Set(copies.map(({ entry }) => partitionKey(entry)));
    await settings.catchUp(ends.filter(({ topic }) => topic === "settings"));
    await ranking.catchUp(ends.filter((end) => places.has(partitionKey(end))));
    const newer: Copy<N>[] = [];
    for (const { entry, isErased } of copies) {
      const offset = ranking.state.highest(entry) ?? entry.offset;
      if (offset === entry.offset && isErased) continue;
      const logged = offset === entry.offset ? entry.value : await recordAt({ ...entry, offset });
      const value = logged && redact(entry.topic as N, logged as RecordOf<N>, topics.erasures);
      if (value === entry.value) continue;
      newer.push({ entry: { ...entry, offset, value: value ?? entry.value }, isErased: !value });
    }
    return newer;
  }

  return async (ranking, entries, store) => {
    await ranking.catchUp(entries);
    let copies = entries
      .filter((entry) => ranking.state.highest(entry) === entry.offset)
      .map((entry) => ({ entry, isErased: false }));
    try {
      if (copies.length > 0) await store(copies);
    } finally {
      // Also after a failure, since a write whose answer timed out in a freeze may have been made.
      while (copies.length > 0) {
        copies = await outages.retry(() => overtaken(ranking, copies), stopping);
        if (copies.length > 0) await outages.retry(() => store(copies), stopping);
      }
    }
  };
}
