import { buildIndex, type Indexed } from "../../operations/build-index.ts";
import { Outage, UserError } from "../../schemas/errors.ts";
import { type CommandContext, inProject, runToEnd } from "../context.ts";
import { EXIT } from "../exit.ts";
import type { Flags } from "../input/settings.ts";
import { counted } from "../output/format.ts";

export function index(flags: Flags): Promise<void> {
  return inProject(flags, { access: "write" }, async (context) => {
    if (!context.project.topics.log.reserve()) {
      throw new UserError("Another gleaner is running this project's processors. Run index when it has ended.");
    }
    const indexed = await build(context);
    if (!indexed) return;
    console.log(context.json ? JSON.stringify(indexed, null, 2) : linesOf(indexed).join("\n"));
    if (indexed.collections.length === 0 && indexed.skipped.length > 0) process.exitCode = EXIT.failed;
  });
}

/** With `--qdrant`, embeds what a finished crawl or replay has left. Their results stand whatever becomes of this. */
export async function finishIndexing(context: CommandContext): Promise<void> {
  const { settings, logger } = context.project;
  if (!settings.state.current.qdrant) return;
  logger.info("Embedding what is left for Qdrant. After Ctrl-C, gleaner index goes on from here.");
  try {
    const indexed = await build(context);
    for (const line of indexed ? linesOf(indexed) : []) logger.info(line);
  } catch (error) {
    if (!(error instanceof Outage || error instanceof UserError)) throw error;
    logger.warn(`The index is not complete, and gleaner index completes it. ${error.message}`);
  }
}

function build(context: CommandContext): Promise<Indexed | null> {
  return buildIndex(context.project, (stages) => runToEnd(context, { stages, until: stages }));
}

function linesOf({ location, collections, skipped }: Indexed): string[] {
  const lines = [
    ...collections.map(
      ({ collection, items, points, model }) =>
        `${counted(items, collection.slice(0, -1))} as ${counted(points, "vector")} of ${model}, in ${location}`,
    ),
    ...skipped.map(({ collection, cause }) => `New ${collection} are not embedded: ${cause}`),
  ];
  return lines.length > 0 ? lines : ["There is nothing to embed yet."];
}
