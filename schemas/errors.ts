/** The user can fix this. The message says what failed, on which input, and what to do next. */
export class UserError extends Error {}

export const SERVICES = ["kafka", "s3", "registry", "qdrant", "other"] as const;
export type Service = (typeof SERVICES)[number];

/** A service is unavailable. The runner waits and retries, and no record becomes a dead letter. */
export class Outage extends Error {
  readonly service: Service;
  /** For messages, such as "Kafka at host:9092". */
  readonly serviceName: string;

  constructor(service: Service, name: string, detail: string, options?: ErrorOptions) {
    super(`${name} cannot be reached: ${detail}`, options);
    this.service = service;
    this.serviceName = name;
  }
}

/** A view's fold throws this on an invalid record, before it writes anything. The record is skipped. */
export class BadRecord extends Error {}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

/** For libraries whose messages continue with a log or an excerpt. */
export function firstLineOf(error: unknown): string {
  return messageOf(error).split("\n", 1)[0]?.slice(0, 200) ?? "";
}

export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

export function isDiskFull(error: unknown): boolean {
  return ["ENOSPC", "EDQUOT", "SQLITE_FULL"].includes(codeOf(error) ?? "");
}
