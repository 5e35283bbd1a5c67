// Brings the vector index up to date with the log: embeds what is new, and everything again after a change of model.
import { obtainImageModel, obtainTextModel } from "../embedding/models.ts";
import type { CollectionStats } from "../processors/qdrant-sink/ledger.ts";
import type { Project } from "../project/open.ts";
import { collectionStats, EMBEDDERS, modelSource, VECTOR_SINK } from "../project/vector-index.ts";
import { Outage, UserError } from "../schemas/errors.ts";
import { COLLECTIONS, type Collection } from "../schemas/records/vectors.ts";
import { counted } from "../schemas/wording.ts";
import type { StageDefinition } from "../topology/define.ts";
import type { OperationContext } from "./context.ts";
import { beginReplay } from "./generations.ts";

export interface Indexed {
  location: string;
  collections: CollectionStats[];
  /** What could not be embedded, because its model cannot be had. */
  skipped: { collection: Collection; cause: string }[];
}

export async function buildIndex({ project, run }: OperationContext): Promise<Indexed> {
  const runToEnd = (...stages: StageDefinition[]): Promise<void> => run({ stages, until: stages });
  const index = await project.vectors();
  const stages = [VECTOR_SINK];
  const skipped: Indexed["skipped"] = [];
  for (const collection of COLLECTIONS) {
    const embedder = EMBEDDERS[collection];
    if ((await project.topics.bounds(embedder.inputs)).every(({ end }) => end === 0)) continue;
    const model = await modelFor(project, collection);
    if (model instanceof UserError) {
      skipped.push({ collection, cause: model.message });
      continue;
    }
    // This refuses another model's collection before any time is spent.
    await index.count({ collection, model });
    stages.push(embedder);
    if ((await collectionStats(project)).some((stats) => stats.collection === collection && stats.model !== model)) {
      // Without the sink, which would create the collection again for the vectors that are being replaced.
      await beginReplay(project, embedder);
      await runToEnd(embedder);
    }
  }
  await runToEnd(...stages);

  const collections = await collectionStats(project);
  const counts = await Promise.all(collections.map((stats) => index.count(stats)));
  // An index that was deleted, or is new to the project, is filled from the log with nothing embedded twice.
  if (collections.some(({ points }, at) => points !== counts[at])) {
    await beginReplay(project, VECTOR_SINK);
    await runToEnd(VECTOR_SINK);
  }
  return { location: index.location, collections, skipped };
}

/** With `--qdrant`, embeds what a finished crawl or replay has left. A failure is logged and returned. */
export async function finishIndex(context: OperationContext): Promise<Error | null> {
  const { settings, logger } = context.project;
  if (!settings.state.current.qdrant) return null;
  logger.info("Embedding what is left for Qdrant. After Ctrl-C, gleaner index goes on from here.");
  try {
    for (const line of describeIndex(await buildIndex(context))) logger.info(line);
    return null;
  } catch (error) {
    if (!(error instanceof Outage || error instanceof UserError)) throw error;
    logger.warn(`The index is not complete, and gleaner index completes it. ${error.message}`);
    return error;
  }
}

export function describeIndex({ location, collections, skipped }: Indexed): string[] {
  const lines = [
    ...collections.map(
      ({ collection, items, points, model }) =>
        `${counted(items, collection.slice(0, -1))} as ${counted(points, "vector")} of ${model}, in ${location}`,
    ),
    ...skipped.map(({ collection, cause }) => `New ${collection} are not embedded: ${cause}`),
  ];
  return lines.length > 0 ? lines : ["There is nothing to embed yet."];
}

async function modelFor(project: Project, collection: Collection): Promise<string | UserError> {
  const [source, { imageModel }] = [modelSource(project), project.settings.state.current];
  try {
    return (await (collection === "posts" ? obtainTextModel(source) : obtainImageModel(imageModel, source))).name;
  } catch (error) {
    if (error instanceof UserError) return error;
    throw error;
  }
}
