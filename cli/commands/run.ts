import { serve } from "../../operations/crawl.ts";
import { findStage } from "../../topology/graph.ts";
import { inProject } from "../context.ts";
import { EXIT } from "../exit.ts";
import type { Flags } from "../input/settings.ts";

const METRICS_PORT = 9464;

export function run(names: string[], flags: Flags): Promise<void> {
  const named = [...new Set(names)].map(findStage);
  const options = { access: "create", defaults: { metricsPort: METRICS_PORT }, whenStopped: EXIT.ok } as const;
  return inProject(flags, options, (context) => serve(context, named));
}
