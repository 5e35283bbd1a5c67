// Runs a source: a stage that emits by the clock from a view of its input, and not record by record. For each assigned
// partition it keeps the view up to date, commits the offset that the view has reached, and calls `tick` in a loop.
import type { Assignment, TopicPartition } from "../../connectors/log/log.ts";
import type { TopicName } from "../../schemas/topics.ts";
import { Condition, runAll } from "../async.ts";
import type { BackPressure } from "../flow/back-pressure.ts";
import type { Outputs } from "../processor.ts";
import type { Runtime, Stage } from "../stage.ts";
import type { ViewDefinition, ViewState } from "../state/view.ts";
import type { ViewRegistry } from "../state/view-registry.ts";
import { whileMember } from "./group.ts";
import { Committer } from "./offsets.ts";
import { initMetrics, produce } from "./produce.ts";

export interface Source<In extends TopicName, Out extends TopicName, State extends ViewState<In> = ViewState<In>> {
  view: ViewDefinition<In, State>;
  /** Called once per partition and assignment, when the view has caught up. */
  start(state: State, now: number): Ticker<Out>;
}

export interface Ticker<Out extends TopicName> {
  /** `room` is how many records back-pressure allows on a topic. `again` is when to tick next, at the latest. */
  tick(now: number, room: (topic: Out) => number): { outputs: Outputs<Out>; again: number };
}

export interface SourceRuntime extends Runtime {
  views: ViewRegistry;
  backPressure: BackPressure;
  /** The partitions on which this process's source is ticking. */
  scheduled: Set<number>;
}

/** A source ticks at least this often, which is how it notices new settings and room. */
const IDLE_TICK_MS = 100;

export function runSource<In extends TopicName, Out extends TopicName, State extends ViewState<In>>(
  stage: Stage<In, Out>,
  source: Source<In, Out, State>,
  runtime: SourceRuntime,
  stopping: AbortSignal,
): Promise<void> {
  const { views, outages, metrics, backPressure, scheduled } = runtime;
  const processor = stage.name;
  initMetrics(stage, runtime);

  async function runPartition(
    input: TopicPartition<In>,
    committer: Committer<In>,
    scope: AbortController,
  ): Promise<void> {
    const { signal } = scope;
    const view = await outages.retry(() => views.open(source.view, input.partition), signal);
    let reported = view.next(input);
    await outages.retry(() => view.catchUp(undefined, signal), signal);
    if (signal.aborted) return;
    const folded = new Condition();
    let stale = true;
    const report = (): void => {
      const offset = view.next(input);
      committer.advance({ ...input, offset, generation: 0 });
      metrics.recordsIn.inc({ processor, topic: input.topic }, offset - reported);
      if (offset > reported) metrics.batchSize.observe({ processor }, offset - reported);
      reported = offset;
      stale = true;
      folded.notifyAll();
    };
    const tickOn = async (): Promise<void> => {
      const ticker = source.start(view.state, Date.now());
      // One transaction, since each statement outside one takes and drops the file's locks.
      const tick = view.database.transaction(() => ticker.tick(Date.now(), (topic) => backPressure.room(topic)));
      while (!signal.aborted) {
        stale = false;
        const stopTimer = metrics.latency.startTimer({ processor });
        const { outputs, again } = tick();
        if (Object.values<unknown[] | undefined>(outputs).some((records) => records?.length)) {
          stopTimer();
          await backPressure.spend(outputs, produce(stage, outputs, runtime, signal));
        }
        await folded.wait(signal, stale ? 0 : Math.min(again - Date.now(), IDLE_TICK_MS));
      }
    };
    report();
    scheduled.add(input.partition);
    await runAll(scope, [view.follow(input, outages, signal, report), tickOn()]).finally(() =>
      scheduled.delete(input.partition),
    );
  }

  return whileMember(stage, runtime, stopping, async (assignment: Assignment<In>, scope) => {
    const committer = new Committer(assignment, outages);
    await runAll(scope, [
      committer.run(scope.signal),
      ...assignment.partitions.map((at) => runPartition(at, committer, scope)),
    ]);
    await committer.flush(scope.signal);
  });
}
