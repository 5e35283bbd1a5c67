import { codeOf, isDiskFull, messageOf, Outage, UserError } from "../schemas/errors.ts";

export const EXIT = { ok: 0, failed: 1, siteTrouble: 3, interrupted: 130 } as const;

/** Says in one message what went wrong, and returns the exit status. */
export function reportFailure(error: unknown): number {
  // Whoever was reading, such as `head`, has had enough.
  if (codeOf(error) === "EPIPE") return EXIT.ok;
  const asked = `${process.argv.join(" ")} ${process.env.GLEANER_LOG_LEVEL}`;
  if (/(--log-level[ =]| )debug( |$)/.test(asked)) console.error(error);
  console.error(`gleaner: ${explain(error)}`);
  return EXIT.failed;
}

function explain(error: unknown): string {
  if (error instanceof UserError || error instanceof Outage) return error.message;
  if (isDiskFull(error)) return "The disk is full. Nothing is lost: free some space and run the same command again.";
  if (codeOf(error)) return `${messageOf(error)} (${codeOf(error)})`;
  return `Unexpected failure: ${messageOf(error)}. Run again with --log-level debug to see where.`;
}
