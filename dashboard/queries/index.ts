import { workerData } from "piscina";
import { SILENT } from "../../connectors/logger.ts";
import { CATALOG_VIEW, type Catalog, openCatalog } from "../../dataset/catalog/catalog.ts";
import { summarise } from "../../dataset/catalog/summary.ts";
import { type OpenProject, openProject, type Project } from "../../project/open.ts";
import { siteStatuses } from "../../project/site-status.ts";
import { sumOf } from "../../runtime/flow/lag.ts";
import { UserError } from "../../schemas/errors.ts";
import { copies, pictures } from "./images.ts";
import type { QueryParameters } from "./pagination.ts";
import { rejections } from "./rejections.ts";
import { searchPictures, searchPosts } from "./search.ts";
import { thread, threads } from "./threads.ts";

export type QueryResult = { value: unknown; isPartial: boolean } | { userError: string };

export const QUERIES = {
  summary: (_catalog, _parameters, project) => summarise(project),
  siteStatuses: (_catalog, _parameters, project) => siteStatuses(project),
  threads,
  thread,
  pictures,
  copies,
  rejections,
  searchPosts,
  searchPictures,
} satisfies Record<string, (catalog: Catalog, parameters: QueryParameters, project: Project) => unknown>;

export type QueryName = keyof typeof QUERIES;

export interface QueryRequest {
  name: QueryName;
  parameters: QueryParameters;
  /** Answer from what is folded so far, if the rest would take long. */
  allowPartial: boolean;
}

/** About a second of folding. */
const MAX_AWAITED_RECORDS = 5000;

/** The catalog as it stands, if it has too much to fold for a reader to wait. */
async function farBehind({ views, topics, settings }: Project): Promise<Catalog | null> {
  const view = await views.open(CATALOG_VIEW);
  const unfolded = sumOf(await topics.bounds(CATALOG_VIEW.topics), (place) => place.end - view.next(place));
  return unfolded > MAX_AWAITED_RECORDS ? view.state.readWith(settings.state) : null;
}

let held: OpenProject | undefined;

/** The entry point of each thread. An error loses its class on the way out, so a `UserError` is returned as a value. */
export default async function answer({ name, parameters, allowPartial }: QueryRequest): Promise<QueryResult> {
  try {
    // Silent, because the commands log the same warnings, and a line from here would break the progress display.
    held ??= await openProject(workerData.overrides, "read", SILENT);
    const { project } = held;
    await project.settings.catchUp();
    // An open cache from before an erasure would keep what was erased on the disk.
    await project.views.retire();
    const partial = allowPartial ? await farBehind(project) : null;
    const value = await QUERIES[name](partial ?? (await openCatalog(project)), parameters, project);
    return { value, isPartial: partial !== null };
  } catch (error) {
    if (error instanceof UserError) return { userError: error.message };
    throw error;
  }
}
