import type { Settings } from "../schemas/settings/index.ts";
import type { Project } from "../topology/project.ts";
import { openCatalog } from "./catalog.ts";
import { imageRows } from "./image-rows.ts";
import { pageRows } from "./page-rows.ts";
import { postRows } from "./post-rows.ts";
import { rejectionRows } from "./rejection-rows.ts";

type Rows = Iterable<object> | AsyncIterable<object>;

export const EXPORTS = {
  posts: async (project) => postRows(await openCatalog(project)),
  images: async (project, given) => imageRows(await openCatalog(project, given)),
  pages: async (project) => pageRows(project),
  rejections: async (project, given) => rejectionRows(await openCatalog(project, given), project.settings.state),
} satisfies Record<string, (project: Project, given: Partial<Settings>) => Promise<Rows>>;

const CHUNK_CHARACTERS = 64 * 1024;

/** One JSON object a line, in chunks, since a write for each row would cost more than making it. */
export async function* jsonLines(rows: Rows): AsyncGenerator<string> {
  let chunk = "";
  for await (const row of rows) {
    chunk += `${JSON.stringify(row)}\n`;
    if (chunk.length < CHUNK_CHARACTERS) continue;
    yield chunk;
    chunk = "";
  }
  if (chunk) yield chunk;
}
