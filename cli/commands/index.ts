import { Outage, UserError } from "../../schemas/errors.ts";
import { buildIndex, type Indexed } from "../../topology/indexing.ts";
import { EXIT } from "../failure.ts";
import type { Flags } from "../given.ts";
import { type Invocation, inProject } from "../invocation.ts";
import { runToEnd } from "../running.ts";
import { counted } from "../wording.ts";

export function index(flags: Flags): Promise<void> {
  return inProject(flags, { access: "write" }, async (invocation) => {
    if (!invocation.project.journal.log.reserve()) {
      throw new UserError("Another gleaner is running this project's processors. Run index when it has ended.");
    }
    const indexed = await build(invocation);
    if (!indexed) return;
    console.log(invocation.json ? JSON.stringify(indexed, null, 2) : linesOf(indexed).join("\n"));
    if (indexed.collections.length === 0 && indexed.skipped.length > 0) process.exitCode = EXIT.failed;
  });
}

/** With `--qdrant`, embeds what a finished crawl or replay has left. Their results stand whatever becomes of this. */
export async function finishIndexing(invocation: Invocation): Promise<void> {
  const { settings, logger } = invocation.project;
  if (!settings.state.current.qdrant) return;
  logger.info("Embedding what is left for Qdrant. After Ctrl-C, gleaner index goes on from here.");
  try {
    const indexed = await build(invocation);
    for (const line of indexed ? linesOf(indexed) : []) logger.info(line);
  } catch (error) {
    if (!(error instanceof Outage || error instanceof UserError)) throw error;
    logger.warn(`The index is not complete, and gleaner index completes it. ${error.message}`);
  }
}

function build(invocation: Invocation): Promise<Indexed | null> {
  return buildIndex(invocation.project, (stages) => runToEnd(invocation, { stages, until: stages }));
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
