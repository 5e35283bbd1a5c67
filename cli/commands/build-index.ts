import { buildIndex, describeIndex } from "../../operations/build-index.ts";
import { UserError } from "../../schemas/errors.ts";
import { inProject } from "../context.ts";
import { EXIT } from "../exit.ts";
import type { Flags } from "../input/settings.ts";

export function index(flags: Flags): Promise<void> {
  return inProject(flags, { access: "write" }, async (context) => {
    if (!context.project.topics.log.tryLock()) {
      throw new UserError("Another gleaner is running this project's processors. Run index when it has ended.");
    }
    const indexed = await buildIndex(context);
    console.log(context.json ? JSON.stringify(indexed, null, 2) : describeIndex(indexed).join("\n"));
    if (indexed.collections.length === 0 && indexed.skipped.length > 0) process.exitCode = EXIT.failed;
  });
}
