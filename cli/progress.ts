import { MOST_COUNTED } from "../processors/frontier/store.ts";
import { lagOf } from "../runtime/lag.ts";
import { totals } from "../topology/sites.ts";
import type { Watching } from "../topology/watch.ts";
import type { Invocation } from "./invocation.ts";
import { counted, duration, figure } from "./wording.ts";

const REDRAW_MS = 250;
const LOG_EVERY_MS = 60_000;
/** The speed shown is that of about this long. */
const WINDOW_MS = 10_000;

/** Redraws two lines on a terminal. Anywhere else it logs the lag once a minute, if there is any. */
export function progressReporter({ project, terminal }: Invocation): NonNullable<Watching["onSweep"]> {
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
    const { pages, posts, images, waiting } = await totals(project);
    history.push({ at, pages });
    while (at - (history[0]?.at ?? at) > WINDOW_MS) history.shift();
    const [first = { at, pages }] = history;
    const speed = at > first.at ? ((pages - first.pages) * 1000) / (at - first.at) : 0;
    const counts = [
      duration(at - startedAt),
      `${counted(pages, "page")} (${speed.toFixed(1)}/s)`,
      counted(posts, "post"),
      counted(images, "image"),
      `${figure(waiting)}${waiting >= MOST_COUNTED ? "+" : ""} waiting`,
    ];
    const lag = behind.map(([name, records]) => `${name} ${figure(records)}`).join(", ") || "none";
    const pressure = held.length > 0 ? ` · holding back ${held.join(" and ")}` : "";
    terminal.showProgress(`${counts.join(" · ")}\nlag: ${lag}${pressure}`);
  };
}
