// The state of the project's vector index, for `index`, `search` and `doctor`.
import { cacheFolder } from "../connectors/files.ts";
import type { ModelSource } from "../connectors/models/store.ts";
import type { CollectionStats } from "../processors/qdrant-sink/ledger.ts";
import { VECTOR_LEDGER } from "../processors/qdrant-sink/ledger.ts";
import { sumOf } from "../runtime/flow/lag.ts";
import type { Collection } from "../schemas/records/vectors.ts";
import { STAGE } from "../topology/index.ts";
import type { Project } from "./open.ts";
import { lagOfStages } from "./open.ts";

export const EMBEDDERS = { posts: STAGE.embedder, images: STAGE["image-embedder"] };
export const VECTOR_SINK = STAGE["qdrant-sink"];

export function modelSource({ settings }: Project): ModelSource {
  return { folder: settings.state.current.models, cache: cacheFolder(process.env), env: process.env };
}

export async function collectionStats({ views }: Project): Promise<CollectionStats[]> {
  const ledger = await views.open(VECTOR_LEDGER);
  await ledger.catchUp();
  return ledger.state.collectionStats();
}

/** How many records wait to be embedded for a collection, or to be written. */
export async function backlog(project: Project, collection: Collection): Promise<number> {
  const { lags } = await lagOfStages(project, [EMBEDDERS[collection], VECTOR_SINK]);
  return sumOf(lags, ({ records }) => records);
}
