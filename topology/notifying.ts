import { notify } from "../processors/notifier/processor.ts";
import type { Workshop } from "./parts.ts";
import type { Project } from "./project.ts";
import { totals } from "./sites.ts";
import { stageNamed } from "./steering.ts";
import type { Watching } from "./watch.ts";
import type { WiredStage } from "./wiring.ts";

const NOTIFIER = stageNamed("notifier");

/** The webhook is never stored, so the notifier runs in just those workers that are given it. */
export function withNotifier<W extends Watching>({ settings }: Project, watching: W): W {
  const notifies = settings.state.current.webhook !== null && watching.stages.length > 0;
  const adjusted = (stages: WiredStage[]): WiredStage[] => [
    ...stages.filter(({ name }) => name !== NOTIFIER.name),
    ...(notifies ? [NOTIFIER] : []),
  ];
  return { ...watching, stages: adjusted(watching.stages), until: watching.until && adjusted(watching.until) };
}

export async function notifyOfEnd(project: Project, workshop: Workshop): Promise<void> {
  if (!project.settings.state.current.webhook) return;
  const { pages, posts, images } = await totals(project);
  const text = `the crawl is over (pages: ${pages}, posts: ${posts}, images: ${images})`;
  const notice = { event: "crawl-finished", text, pages, posts, images };
  await notify(workshop.partsFor(NOTIFIER.name), notice);
}
