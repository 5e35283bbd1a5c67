import type { Filter, Hit } from "../../connectors/vectors/vectors.ts";
import { obtainImageModel, obtainTextModel } from "../../embedding/models.ts";
import type { Project } from "../../project/open.ts";
import { backlog, collectionStats, modelSource } from "../../project/vector-index.ts";
import { Outage, UserError } from "../../schemas/errors.ts";
import type { Collection } from "../../schemas/records/vectors.ts";

/** Under the sentence model, unrelated texts score less. Without a floor, any nonsense would find something. */
const MIN_POST_SIMILARITY = 0.2;

export interface VectorHits {
  /** Null when the search had to do without vectors. */
  hits: Hit[] | null;
  /** What the user should know about the index. */
  notes: string[];
}

/** The points closest in meaning. An index that is absent, unavailable or unusable leaves the search to keywords. */
export async function nearestTo(
  project: Project,
  collection: Collection,
  { text, filter, limit }: { text: string; filter: Filter; limit: number },
): Promise<VectorHits> {
  const without = (why: string): VectorHits => ({
    hits: null,
    notes: [`No ${collection} were found by meaning. ${why}`],
  });
  const stats = (await collectionStats(project)).find((each) => each.collection === collection);
  try {
    const index = stats && (await project.vectors());
    if (!stats || !index || (await index.count(stats)) === 0) return without("To add that, run: gleaner index");
    const { model, vector } = await embedQuery(project, collection, text);
    const hits = await index.nearest({ collection, model }, vector, filter, limit);
    const isBehind = (await backlog(project, collection)) > 0;
    return {
      hits: hits.filter(({ similarity }) => collection === "images" || similarity >= MIN_POST_SIMILARITY),
      notes: isBehind ? [`The newest ${collection} are found by keyword alone, until you run: gleaner index`] : [],
    };
  } catch (error) {
    if (error instanceof UserError || error instanceof Outage) return without(error.message);
    throw error;
  }
}

async function embedQuery(
  project: Project,
  collection: Collection,
  text: string,
): Promise<{ model: string; vector: Float32Array }> {
  const { embedCaption, embedPassages } = await import("../../embedding/task.ts");
  if (collection === "images") {
    const model = await obtainImageModel(project.settings.state.current.imageModel, modelSource(project));
    return { model: model.name, vector: await embedCaption({ model, text }) };
  }
  const model = await obtainTextModel(modelSource(project));
  const [vector] = (await embedPassages({ model, device: "cpu", items: [{ text, context: null }] })).flat();
  return { model: model.name, vector: vector as Float32Array };
}
