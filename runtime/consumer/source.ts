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

/** A processor that acts on a view and the time rather than on single records. The frontier is the one there is. */
export interface Source<In extends TopicName, Out extends TopicName, State extends ViewState<In>> {
  view: ViewDefinition<In, State>;
  /** Called once per partition and claim, when the view has caught up. */
  start(state: State, now: number): Ticker<Out>;
}

export interface Ticker<Out extends TopicName> {
  /** `room` is how many records back-pressure allows on a topic. */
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

  async function own(place: TopicPartition<In>, committer: Committer<In>, scope: AbortController): Promise<void> {
    const { signal } = scope;
    const view = await outages.retry(() => views.open(source.view, place.partition), signal);
    let reported = view.next(place);
    await outages.retry(() => view.catchUp(undefined, signal), signal);
    if (signal.aborted) return;
    const folded = new Condition();
    let stale = true;
    const report = (): void => {
      const offset = view.next(place);
      committer.advance({ ...place, offset, generation: 0 });
      metrics.recordsIn.inc({ processor, topic: place.topic }, offset - reported);
      if (offset > reported) metrics.batchSize.observe({ processor }, offset - reported);
      reported = offset;
      stale = true;
      folded.notifyAll();
    };
    const tickOn = async (): Promise<void> => {
      const ticking = source.start(view.state, Date.now());
      // One transaction, since each statement outside one takes and drops the file's locks.
      const tick = view.database.transaction(() => ticking.tick(Date.now(), (topic) => backPressure.room(topic)));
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
    scheduled.add(place.partition);
    await runAll(scope, [view.follow(place, outages, signal, report), tickOn()]).finally(() =>
      scheduled.delete(place.partition),
    );
  }

  return whileMember(stage, runtime, stopping, async (claim: Assignment<In>, scope) => {
    const committer = new Committer(claim, outages);
    await runAll(scope, [committer.run(scope.signal), ...claim.partitions.map((at) => own(at, committer, scope))]);
    await committer.flush(scope.signal);
  });
}
