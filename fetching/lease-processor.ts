// Makes a processor of leases. Only the frontier may decide to ask a site again, so a lease is tried once, and its
// offset is committed as soon as work on it starts. The commit also records the first lease that is still open. The
// partition's next owner hands the leases from there on back to the frontier, which would otherwise wait for their
// deadlines.
import type { CommittedOffset } from "../connectors/log/log.ts";
import { partitionKey } from "../connectors/log/log.ts";
import { delay } from "../runtime/async.ts";
import type { OffsetTracker } from "../runtime/consumer/offsets.ts";
import { ContiguousOffsets } from "../runtime/consumer/offsets.ts";
import { eachRecord, type Processor } from "../runtime/processor.ts";
import type { Request } from "../schemas/records/crawl.ts";
import type { TopicName } from "../schemas/topics.ts";
import type { LeaseFetcher, Served } from "./lease-fetcher.ts";
import { outcomeRecords } from "./outcomes.ts";
import type { LANE_TOPICS, Lane } from "./request-kinds.ts";

type RequestTopic = (typeof LANE_TOPICS)[Lane];

export function leaseProcessor<In extends RequestTopic, Out extends TopicName>(
  { minEpoch }: Pick<LeaseFetcher, "minEpoch">,
  concurrency: number,
  serve: (request: Request, stopping: AbortSignal) => Promise<Served<Out>>,
): Processor<In, Out | "rejections" | "crawl-events"> {
  /** By partition: when this worker took it over, and the offset before which the last owner had started the leases. */
  const takeovers = new Map<string, { at: number; until: number }>();
  return {
    concurrency,
    delivery: {
      tries: 1,
      countsCrashes: false,
      track(partition, committed) {
        if (committed?.open === undefined) takeovers.delete(partitionKey(partition));
        else takeovers.set(partitionKey(partition), { at: Date.now(), until: committed.offset });
        return leaseOffsets(committed);
      },
    },
    process: eachRecord(async (delivery, stopping) => {
      const request: Request = delivery.value;
      const takeover = takeovers.get(partitionKey(delivery));
      if (takeover && delivery.offset < takeover.until) {
        // `offline` costs no try and starts no backoff. The frontier ignores it if the lease has had another outcome.
        const isLive = request.epoch >= minEpoch && request.deadline > Date.now();
        return (isLive ? outcomeRecords(request, { result: "offline" }, null, Date.now()) : {}) as Served<Out>;
      }
      // The last owner may have asked any host just before the takeover, so each crawl delay runs from then.
      const waitMs = takeover ? Math.min(takeover.at + request.gapMs, request.deadline) - Date.now() : 0;
      if (waitMs > 0) await delay(waitMs, stopping);
      return serve(request, stopping);
    }),
    abandon({ value: request }, why) {
      // An erased URL is final and was never sent. No rejection is written: a dead letter names its URL itself.
      const [result, sentAt] =
        why.reason === "forgotten" ? (["rejected", null] as const) : (["failed", Date.now()] as const);
      return {
        "crawl-events": outcomeRecords(request, { result, ...why }, sentAt, Date.now())["crawl-events"],
      } as Served<Out>;
    },
  };
}

function leaseOffsets({ offset: committed = 0, open = committed }: Partial<CommittedOffset> = {}): OffsetTracker {
  const [started, finished] = [new ContiguousOffsets(open), new ContiguousOffsets(open)];
  return {
    start: open,
    read(offsets, next) {
      started.read(offsets, next);
      finished.read(offsets, next);
    },
    started: (offset) => started.finished(offset),
    // A lease that a stop cuts short ends without an error or an outcome, so it stays open.
    finished: (offset, isStopping) => isStopping || finished.finished(offset),
    toCommit: () => ({ offset: Math.max(started.toCommit().offset, committed), open: finished.toCommit().offset }),
  };
}
