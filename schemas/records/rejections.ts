import { bytes, type Infer, int, long, nullable, record, string, timestamp, word } from "../avro.ts";
import { REASON_NAMES } from "../reasons.ts";

/** A `seed` is an invalid seed, whose `url` is the raw input. A `seeded-image` is an image that no post shows. */
const subjectKind = word(["seed", "page", "image", "seeded-image"]);

export const Rejection = record("Rejection", {
  kind: subjectKind,
  site: string,
  url: string,
  reason: word(REASON_NAMES),
  detail: string,
  fetchedAt: timestamp,
  generation: long,
});
export type Rejection = Infer<typeof Rejection>;

/** What a rejection or a dead letter is about. */
export type Subject = Pick<Rejection, "kind" | "site" | "url" | "fetchedAt">;

export const DeadLetter = record("DeadLetter", {
  processor: string,
  topic: string,
  partition: int,
  offset: long,
  error: string,
  /** Null when the record could not be decoded. */
  subject: nullable(record("Subject", { kind: subjectKind, site: string, url: string, fetchedAt: timestamp })),
  /** The start of a record that could not be decoded. */
  excerpt: nullable(bytes),
  generation: long,
});
export type DeadLetter = Infer<typeof DeadLetter>;
