import { workerData } from "piscina";
import { createLogger } from "../../connectors/logger.ts";
import { type Catalog, openCatalog } from "../../dataset/catalog.ts";
import { summarise } from "../../dataset/summary.ts";
import { UserError } from "../../schemas/errors.ts";
import { type HeldProject, holdProject } from "../../topology/holding.ts";
import type { Project } from "../../topology/project.ts";
import { copies, pictures } from "./pictures.ts";
import { rejections } from "./rejections.ts";
import { searchPictures, searchPosts } from "./search.ts";
import { thread, threads } from "./threads.ts";

/** The parameters of a request. */
export type Asked = Partial<Record<string, string>>;
export type Answer = { value: unknown } | { refusal: string };

export const QUERIES = {
  summary: (_catalog, _asked, project) => summarise(project),
  threads,
  thread,
  pictures,
  copies,
  rejections,
  searchPosts,
  searchPictures,
} satisfies Record<string, (catalog: Catalog, asked: Asked, project: Project) => unknown>;

export type QueryName = keyof typeof QUERIES;

let held: HeldProject | undefined;

/** The entry point of each thread. An error loses its class on the way out, so a refusal travels as a value. */
export default async function answer({ name, asked }: { name: QueryName; asked: Asked }): Promise<Answer> {
  try {
    // What a view would warn of, the commands say too, and a line from here would tear the progress display.
    held ??= await holdProject(
      workerData.given,
      "read",
      createLogger("error", () => {}),
    );
    const { project } = held;
    await project.settings.catchUp();
    return { value: await QUERIES[name](await openCatalog(project), asked, project) };
  } catch (error) {
    if (error instanceof UserError) return { refusal: error.message };
    throw error;
  }
}
