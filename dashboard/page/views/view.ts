import type { Status, Totals } from "../../api.ts";
import type { Loaded } from "../requests.ts";
import type { Route } from "../route.ts";

/** What every view is handed. */
export interface Shown {
  parameters: Route["parameters"];
  status: Status | undefined;
  totals: Loaded<Totals>;
}

/** How often figures that are counted over the whole project are asked for. */
export const STATS_MS = 2000;
