import { delay } from "../runtime/async.ts";
import { eachRecord, type Outputs, type Processor } from "../runtime/processor.ts";
import type { Request } from "../schemas/records/crawl.ts";
import type { TopicName } from "../schemas/topics.ts";
import { outcomeRecords } from "./outcomes.ts";

/**
 * Makes a processor of leases safe to move between workers. It hands back what the last owner took and may not have
 * served, which the frontier would otherwise wait for until the deadline. And since it cannot know when that owner
 * last troubled a host, it counts the takeover as a request to each.
 */
export function takingOver<In extends TopicName, Out extends TopicName>(
  processor: Processor<In, Out>,
  voidBefore: number,
): Processor<In, Out> {
  return {
    ...processor,
    process: eachRecord<In, Out>(async (delivery, stopping) => {
      const request = delivery.value as Request;
      const { takeover } = delivery;
      if (takeover && delivery.offset < takeover.until) {
        const isLive = request.epoch >= voidBefore && request.deadline > Date.now();
        return isLive ? (handBack(request) as Outputs<Out>) : {};
      }
      const restMs = takeover ? Math.min(takeover.at + request.gapMs, request.deadline) - Date.now() : 0;
      if (restMs > 0) await delay(restMs, stopping);
      return processor.process([delivery], stopping);
    }),
  };
}

/** An outcome that costs no try and rests no host. The frontier ignores it if the lease has had another. */
function handBack(request: Request): Outputs<"crawl-events"> {
  return outcomeRecords(request, { result: "offline" }, null, Date.now());
}
