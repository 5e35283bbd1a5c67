import type { StartedReplay } from "../../operations/replay.ts";
import { MAX_COUNTED } from "../../processors/frontier/state/store.ts";
import type { Project } from "../../project/open.ts";
import { crawlTotals } from "../../project/site-status.ts";
import { lagOf, sumOf } from "../../runtime/flow/lag.ts";
import { counted, figure } from "../../schemas/wording.ts";
import type { StageDefinition } from "../../topology/define.ts";
import type { RunPlan } from "../../worker/run.ts";
import { duration } from "./format.ts";
import type { Terminal } from "./terminal.ts";

const REDRAW_MS = 250;
const LOG_EVERY_MS = 60_000;
/** The speed shown is that of about this long. */
const WINDOW_MS = 10_000;

/** Redraws two lines on a terminal. Anywhere else it logs the lag once a minute, if there is any. */
export function progressReporter(project: Project, terminal: Terminal): NonNullable<RunPlan["onLag"]> {
  const startedAt = Date.now();
  const history: { at: number; pages: number }[] = [];
  let shownAt = terminal.isLive ? 0 : startedAt;

  return async ({ lags, held }) => {
    const at = Date.now();
    if (at - shownAt < (terminal.isLive ? REDRAW_MS : LOG_EVERY_MS)) return;
    shownAt = at;
    const behind = [...new Set(lags.map(({ processor }) => processor))]
      .map((name) => [name, lagOf(name, lags)] as const)
      .filter(([, records]) => records > 0);
    if (!terminal.isLive) {
      if (behind.length > 0) terminal.logger.info({ lag: Object.fromEntries(behind), held }, "Working");
      return;
    }
    const { pages, posts, images, waiting } = await crawlTotals(project);
    history.push({ at, pages });
    while (at - (history[0]?.at ?? at) > WINDOW_MS) history.shift();
    const [first = { at, pages }] = history;
    const speed = at > first.at ? ((pages - first.pages) * 1000) / (at - first.at) : 0;
    const counts = [
      duration(at - startedAt),
      `${counted(pages, "page")} (${speed.toFixed(1)}/s)`,
      counted(posts, "post"),
      counted(images, "image"),
      `${figure(waiting)}${waiting >= MAX_COUNTED ? "+" : ""} waiting`,
    ];
    const lag = behind.map(([name, records]) => `${name} ${figure(records)}`).join(", ") || "none";
    const pressure = held.length > 0 ? ` · holding back ${held.join(" and ")}` : "";
    terminal.showProgress(`${counts.join(" · ")}\nlag: ${lag}${pressure}`);
  };
}

const REPLAY_LOG_EVERY_MS = 10_000;

/** Shows how far the replayed processors have read, and the lag of those behind them. */
export async function replayProgress(
  project: Project,
  terminal: Terminal,
  { replayed, until }: StartedReplay,
): Promise<NonNullable<RunPlan["onLag"]>> {
  const bounds = await project.topics.bounds(replayed.flatMap(({ inputs }) => inputs));
  const records = sumOf(bounds, ({ start, end }) => end - start);
  const names = replayed.map(({ name }) => name).join(" and ");
  const startedAt = Date.now();
  let shownAt = 0;
  return async ({ lags }) => {
    const at = Date.now();
    if (at - shownAt < (terminal.isLive ? REDRAW_MS : REPLAY_LOG_EVERY_MS)) return;
    shownAt = at;
    const waiting = ({ name }: StageDefinition): number => lagOf(name, lags);
    const done = Math.max(0, records - sumOf(replayed, waiting));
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
