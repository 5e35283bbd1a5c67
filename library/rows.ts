import { type Catalog, openCatalog } from "../dataset/catalog/catalog.ts";
import { type ImageRow, imageRows } from "../dataset/rows/images.ts";
import { type PostRow, postRows } from "../dataset/rows/posts.ts";
import { openProject } from "../project/open.ts";
import { type ProjectOptions, readOptions } from "./options.ts";

/** The rows of `export posts`, one at a time. The project closes when the loop ends or is left. */
export function posts(options: ProjectOptions = {}): AsyncGenerator<PostRow, void> {
  return rowsOf(options, postRows);
}

/** The rows of `export images`. */
export function images(options: ProjectOptions = {}): AsyncGenerator<ImageRow, void> {
  return rowsOf(options, imageRows);
}

async function* rowsOf<Row>(
  options: ProjectOptions,
  rows: (catalog: Catalog) => Iterable<Row>,
): AsyncGenerator<Row, void> {
  const { overrides, logger } = readOptions(options);
  const { project, close } = await openProject(overrides, "read", logger);
  try {
    yield* rows(await openCatalog(project, overrides));
  } finally {
    await close();
  }
}
