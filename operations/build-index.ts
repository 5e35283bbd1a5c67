import { cacheFolder } from "../connectors/cache-folder.ts";
import type { ModelSource } from "../connectors/models/store.ts";
import { obtainImageModel, obtainTextModel } from "../embedding/models.ts";
import { type CollectionStats, VECTOR_LEDGER } from "../processors/qdrant-sink/ledger.ts";
import type { Project } from "../project/open.ts";
import { measureLag, sumOf } from "../runtime/flow/lag.ts";
import { UserError } from "../schemas/errors.ts";
import { COLLECTIONS, type Collection } from "../schemas/records/vectors.ts";
import type { StageDefinition } from "../topology/define.ts";
import { TOPOLOGY } from "../topology/index.ts";
import { REQUIRED_STAGES } from "../worker/lag-monitor.ts";
import { stageNamed } from "./control.ts";
import { beginReplay } from "./replay.ts";

const EMBEDDERS = { posts: stageNamed("embedder"), images: stageNamed("image-embedder") };
const SINK = stageNamed("qdrant-sink");

export function modelSource({ settings }: Project): ModelSource {
  return { folder: settings.state.current.models, cache: cacheFolder(process.env), env: process.env };
}

/** With `--qdrant` the background stages run too. One that cannot work says why and stands aside. */
export function crawlingStages({ settings, logger }: Project): StageDefinition[] {
  if (!settings.state.current.qdrant) return REQUIRED_STAGES;
  return TOPOLOGY.stages.map((stage) => {
    const standAside = (error: unknown): void => {
      if (!(error instanceof UserError)) throw error;
      logger.warn({ processor: stage.name }, `The crawl goes on without the ${stage.name}: ${error.message}`);
    };
    return stage.background ? { ...stage, run: (...given) => stage.run(...given).catch(standAside) } : stage;
  });
}

export async function collectionStats({ views }: Project): Promise<CollectionStats[]> {
  const ledger = await views.open(VECTOR_LEDGER);
  await ledger.catchUp();
  return ledger.state.collectionStats();
}

/** How many records wait to be embedded for a collection, or to be written. */
export async function backlog({ topics, settings }: Project, collection: Collection): Promise<number> {
  const { lags } = await measureLag([EMBEDDERS[collection], SINK], { topics, settings: settings.state });
  return sumOf(lags, ({ records }) => records);
}

export interface Indexed {
  location: string;
  collections: CollectionStats[];
  /** What could not be embedded, because its model cannot be had. */
  skipped: { collection: Collection; cause: string }[];
}

/** Brings the vector index level with the log. `run` takes stages to their end, and is false when told to stop. */
export async function buildIndex(
  project: Project,
  run: (stages: StageDefinition[]) => Promise<boolean>,
): Promise<Indexed | null> {
  const index = await project.vectors();
  const stages = [SINK];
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
      // Without the sink, which would make the collection anew for the vectors that are being replaced.
      await beginReplay(project, embedder.name);
      if (!(await run([embedder]))) return null;
    }
  }
  if (!(await run(stages))) return null;

  const collections = await collectionStats(project);
  const counts = await Promise.all(collections.map((stats) => index.count(stats)));
  // An index that was deleted, or is new to the project, is filled from the log with nothing embedded twice.
  if (collections.some(({ points }, at) => points !== counts[at])) {
    await beginReplay(project, SINK.name);
    if (!(await run([SINK]))) return null;
  }
  return { location: index.location, collections, skipped };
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
