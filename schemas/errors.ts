/** The user can mend this. The message says what failed, on which input, and what to do next. */
export class UserError extends Error {}

/** A service that gleaner depends on is away. The runner waits and tries again, and no record is blamed. */
export class Outage extends Error {}

/** A view's fold throws this, before it writes anything, on a record that makes no sense. The record is passed over. */
export class BadRecord extends Error {}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

/** For libraries whose messages go on with a log or an excerpt. */
export function firstLineOf(error: unknown): string {
  return messageOf(error).split("\n", 1)[0]?.slice(0, 200) ?? "";
}

export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

export function isDiskFull(error: unknown): boolean {
  return ["ENOSPC", "EDQUOT", "SQLITE_FULL"].includes(codeOf(error) ?? "");
}
