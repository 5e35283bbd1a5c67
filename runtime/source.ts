import type { Claim, Place } from "../connectors/log/log.ts";
import type { TopicName } from "../schemas/topics.ts";
import type { BackPressure } from "./back-pressure.ts";
import { Committer } from "./committer.ts";
import { whileMember } from "./membership.ts";
import type { Outputs } from "./processor.ts";
import { announce, produce } from "./producing.ts";
import { Bell, together } from "./signals.ts";
import type { Runtime, Stage } from "./stage.ts";
import type { Folding, ViewDefinition } from "./view.ts";
import type { Views } from "./views.ts";

/** A processor that acts on a view and the time rather than on single records. The frontier is the one there is. */
export interface Source<In extends TopicName, Out extends TopicName, State extends Folding<In>> {
  view: ViewDefinition<In, State>;
  /** Called once per partition and claim, when the view has caught up. */
  start(state: State, now: number): Ticking<Out>;
}

export interface Ticking<Out extends TopicName> {
  /** `room` is how many records back-pressure allows on a topic. */
  tick(now: number, room: (topic: Out) => number): { outputs: Outputs<Out>; again: number };
}

export interface SourceRuntime extends Runtime {
  views: Views;
  backPressure: BackPressure;
  /** The partitions on which this process's source is ticking. */
  scheduled: Set<number>;
}

/** A source ticks at least this often, which is how it notices new settings and room. */
const IDLE_TICK_MS = 100;

export function runSource<In extends TopicName, Out extends TopicName, State extends Folding<In>>(
  stage: Stage<In, Out>,
  source: Source<In, Out, State>,
  runtime: SourceRuntime,
  stopping: AbortSignal,
): Promise<void> {
  const { views, patience, metrics, backPressure, scheduled } = runtime;
  const processor = stage.name;
  announce(stage, runtime);

  async function own(place: Place<In>, committer: Committer<In>, scope: AbortController): Promise<void> {
    const { signal } = scope;
    const view = await patience.waitOut(() => views.open(source.view, place.partition), signal);
    let reported = view.next(place);
    await patience.waitOut(() => view.catchUp(undefined, signal), signal);
    if (signal.aborted) return;
    const folded = new Bell();
    let stale = true;
    const report = (): void => {
      const offset = view.next(place);
      committer.advance({ ...place, offset, generation: 0 });
      metrics.recordsIn.inc({ processor, topic: place.topic }, offset - reported);
      if (offset > reported) metrics.batchSize.observe({ processor }, offset - reported);
      reported = offset;
      stale = true;
      folded.ring();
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
    await together(scope, [view.follow(place, patience, signal, report), tickOn()]).finally(() =>
      scheduled.delete(place.partition),
    );
  }

  return whileMember(stage, runtime, stopping, async (claim: Claim<In>, scope) => {
    const committer = new Committer(claim, patience);
    await together(scope, [committer.run(scope.signal), ...claim.partitions.map((at) => own(at, committer, scope))]);
    await committer.flush(scope.signal);
  });
}
