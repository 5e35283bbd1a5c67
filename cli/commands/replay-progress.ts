import { lagOf, total } from "../../runtime/lag.ts";
import type { Watching } from "../../topology/watch.ts";
import type { WiredStage } from "../../topology/wiring.ts";
import type { Invocation } from "../invocation.ts";
import { duration, figure } from "../wording.ts";

const REDRAW_MS = 250;
const LOG_EVERY_MS = 10_000;

/** Shows how far the replayed processors have read, and the lag of those behind them. */
export async function replayProgress(
  { project, terminal }: Invocation,
  replayed: WiredStage[],
  until: WiredStage[],
): Promise<NonNullable<Watching["onSweep"]>> {
  const bounds = await project.journal.bounds(replayed.flatMap(({ inputs }) => inputs));
  const records = total(bounds, ({ start, end }) => end - start);
  const names = replayed.map(({ name }) => name).join(" and ");
  const startedAt = Date.now();
  let shownAt = 0;
  return async ({ lags }) => {
    const at = Date.now();
    if (at - shownAt < (terminal.isLive ? REDRAW_MS : LOG_EVERY_MS)) return;
    shownAt = at;
    const waiting = ({ name }: WiredStage): number => lagOf(name, lags);
    const done = Math.max(0, records - total(replayed, waiting));
    const left =
      done > 0 && done < records ? [`about ${duration(((at - startedAt) * (records - done)) / done)} left`] : [];
    const behind = until
      .filter((stage) => !replayed.includes(stage) && waiting(stage) > 0)
      .map((stage) => `${stage.name} lags by ${figure(waiting(stage))}`);
    const line = [`Replaying ${names}: ${figure(done)} of ${figure(records)} records`, ...left, ...behind].join(" · ");
    if (terminal.isLive) terminal.showProgress(line);
    else terminal.logger.info({ done, records }, line);
  };
}
