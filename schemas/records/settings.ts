import { array, type Infer, int, long, map, nullable, record, string, timestamp } from "../avro.ts";

/** The version of a project's topics and blobs. A release refuses a project that is newer than it knows. */
export const PROJECT_FORMAT = 1;

/** The records that a partial replay covers. Maps are keyed by `topic/partition`. */
const ReplayPart = record("ReplayPart", {
  site: nullable(string),
  since: nullable(timestamp),
  /** Only these offsets, in order: the dead letters that match `site` and `since`. */
  only: nullable(map(array(long))),
  /** The previous generation, and the offsets that it reached. Its unfinished records are replayed too. */
  after: long,
  done: map(long),
});

export const SettingsChange = record("SettingsChange", {
  /** The project's identity. Only the first one in the topic counts. */
  founded: nullable(record("Founded", { id: string, format: int, blobStore: string, partitions: int })),
  /** New values by setting name, each as JSON. */
  values: map(string),
  /** Sites that the operator seeded, which may therefore have private addresses. */
  trustedSites: array(string),
  /** Starts a replay, whose generation is this record's offset. `reached` is by `topic/partition`. */
  replay: nullable(record("Replay", { processor: string, reached: map(long), part: nullable(ReplayPart) })),
  /** Salted hashes of what is erased from now on. An empty list records that the log has been purged. */
  erasure: nullable(record("Erasure", { marks: array(string) })),
  /** The secret behind the hashes of `export --share`. Only the first one in the topic counts. */
  sharingKey: nullable(string),
});
export type SettingsChange = Infer<typeof SettingsChange>;

export function settingsChange(members: Partial<SettingsChange>): SettingsChange {
  return { founded: null, values: {}, trustedSites: [], replay: null, erasure: null, sharingKey: null, ...members };
}
