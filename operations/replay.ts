// A replay processes stored records again, with no request to any site. `startReplay` records it in the log, where any
// running worker takes it up. `finishReplay` waits for its end, and does whatever part no worker does.
import { summarise } from "../dataset/catalog/summary.ts";
import type { Project } from "../project/open.ts";
import { usesKafka } from "../project/open.ts";
import { storeSettings } from "../project/settings.ts";
import { siteNames } from "../project/site-status.ts";
import { EVERYTHING } from "../runtime/state/replay.ts";
import { UserError } from "../schemas/errors.ts";
import { TOPICS } from "../schemas/topics.ts";
import { siteNamed } from "../schemas/url.ts";
import type { StageDefinition } from "../topology/define.ts";
import { findStage, STAGES, withDownstream } from "../topology/graph.ts";
import type { RunPlan } from "../worker/run.ts";
import { finishIndex } from "./build-index.ts";
import type { OperationContext } from "./context.ts";
import { beginDeadLetterReplay, beginReplay, isPartial } from "./generations.ts";

export interface StartedReplay {
  /** Empty if there was no dead letter to replay. */
  replayed: StageDefinition[];
  /** Those, and the stages downstream of them. */
  until: StageDefinition[];
}

/** Reads what the user wants replayed: a stage, or the dead letters of all stages. */
export function replayTarget(name: string): StageDefinition | "dead-letters" {
  if (name === "dead-letters") return name;
  const stage = findStage(name);
  if (stage.replayable) return stage;
  const names = STAGES.filter(({ replayable }) => replayable).map((each) => each.name);
  throw new UserError(`Replaying ${name} would send requests to sites. These can be replayed: ${names.join(", ")}`);
}

export async function startReplay(
  { project, overrides }: Pick<OperationContext, "project" | "overrides">,
  target: StageDefinition | "dead-letters",
  filter = EVERYTHING,
): Promise<StartedReplay> {
  const stage = target === "dead-letters" ? null : target;
  if (stage && isPartial(filter) && (stage.cumulative || stage.inputs.some((topic) => !TOPICS[topic].subject))) {
    throw new UserError(`${stage.name} can only be replayed whole. Leave out --site and --since.`);
  }
  await storeSettings(project, overrides, stage?.name);
  if (stage) await beginReplay(project, stage, filter);
  const replayed = stage ? [stage] : await beginDeadLetterReplay(project, filter);
  return { replayed, until: [...new Set(replayed.flatMap(withDownstream))] };
}

/** `onDone` is called before the index is finished, which can take long. */
export async function finishReplay(
  context: OperationContext,
  { until }: StartedReplay,
  { onLag, onDone }: Pick<RunPlan, "onLag"> & { onDone?(): Promise<void> } = {},
): Promise<void> {
  const { project } = context;
  // Running workers do the work, since they have the cores and the models.
  const ifAbsent = usesKafka(project) ? until : [];
  const stages = !usesKafka(project) && project.topics.log.tryLock() ? until : [];
  if (until.length > 0) await context.run({ stages, ifAbsent, until, onLag });
  await onDone?.();
  if (stages.length + ifAbsent.length > 0) await finishIndex(context);
}

/** Reads a site's name. One that the project lacks is refused, or a typing error would quietly select nothing. */
export async function knownSite(project: Project, given: string): Promise<string> {
  const site = siteNamed(given) ?? given;
  const crawled = await siteNames(project);
  // Only the catalog knows of sites that were imported, and it may take long to fold.
  const known = crawled.includes(site) ? crawled : (await summarise(project)).sites.map((each) => each.site);
  if (known.includes(site)) return site;
  const some = `${known.slice(0, 10).join(", ")}${known.length > 10 ? " and more" : ""}`;
  throw new UserError(`This project has no site "${site}". It has: ${some || "none"}`);
}
