import { once } from "node:events";
import type { Assignment } from "../../connectors/log/log.ts";
import type { TopicName } from "../../schemas/topics.ts";
import { allowManyListeners, withScope } from "../async.ts";
import { unlessInterrupted } from "../outage-retry.ts";
import type { Runtime, Stage } from "../stage.ts";

/**
 * Keeps a stage in its consumer group until `stopping` aborts. `work` gets each assignment, and a scope that aborts
 * when it must end. If `work` aborts that scope itself, it is called again with the same assignment.
 */
export async function whileMember<In extends TopicName>(
  { name, inputs }: Stage<In>,
  { topics, outages, logger, metrics }: Runtime,
  stopping: AbortSignal,
  work: (assignment: Assignment<In>, scope: AbortController) => Promise<void>,
): Promise<void> {
  const member = topics.member(name, inputs);
  const labels = { processor: name };
  allowManyListeners(stopping);
  const stopped = once(stopping, "abort").then(() => null);
  const participate = async (): Promise<void> => {
    while (!stopping.aborted) {
      metrics.joined.set(labels, 0);
      metrics.partitions.set(labels, 0);
      // Joining can wait for a dead member's session to end, which must not hold up a stop.
      const assignment = await Promise.race([outages.retry(() => member.join(), stopping), stopped]);
      if (!assignment) return;
      metrics.joined.set(labels, 1);
      metrics.partitions.set(labels, assignment.partitions.length);
      metrics.assignments.inc(labels);
      logger.debug({ processor: name, partitions: assignment.partitions }, "Assigned partitions");
      while (!stopping.aborted && !assignment.revoked.aborted) {
        await withScope([stopping, assignment.revoked], (scope) => unlessInterrupted(work(assignment, scope)));
      }
    }
  };
  try {
    await unlessInterrupted(participate());
  } finally {
    metrics.joined.set(labels, 0);
    await member.leave();
  }
}
