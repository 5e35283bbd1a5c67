// "The newest result wins". Delivery is at least once, pages are fetched again and stages are replayed, so a topic
// holds several records about one page or image, in any order. Every view and sink ranks them by the table here.
import { preparer } from "../../connectors/sqlite.ts";
import { urlId } from "../../schemas/ids.ts";
import type { TopicName } from "../../schemas/topics.ts";
import type { Entry } from "../processor.ts";
import type { View, ViewDefinition, ViewState } from "./view.ts";

const BY_FETCH = { columns: ["fetchedAt", "generation"], wins: ">=" };

/** What to compare, most significant first. With `>=` the later record wins a tie. */
const RANKS = {
  posts: BY_FETCH,
  vectors: BY_FETCH,
  rejections: BY_FETCH,
  "dead-letters": BY_FETCH,
  images: { columns: ["fetchedAt"], wins: ">=" },
  // A worker without the model must not undo an examination.
  detections: { columns: ["faces IS NOT NULL", "generation"], wins: ">=" },
  // Later verdicts depend on earlier ones, so within a generation the first stands.
  verdicts: { columns: ["generation"], wins: ">" },
};

/** An SQL condition: the record in the named parameters replaces the row, whose columns have the same names. */
export function supersedes(topic: keyof typeof RANKS): string {
  const { columns, wins } = RANKS[topic];
  return `(${columns.map((column) => `:${column}`)}) ${wins} (${columns})`;
}

/** SQL that inserts a row from named parameters, or sets the `updated` list of columns if the record is newer. */
export function upsertNewest(topic: keyof typeof RANKS, table: string, fixed: string, updated: string): string {
  const columns = `${fixed}, ${updated}`;
  return `INSERT INTO ${table} (${columns}) VALUES (${columns.replace(/\w+/g, ":$&")})
    ON CONFLICT DO UPDATE SET ${updated.replace(/\w+/g, "$& = :$&")} WHERE ${supersedes(topic)}`;
}

export interface NewestOffsets<N extends TopicName> extends ViewState<N> {
  /** The offset of the newest record about the same page or image as this one. Both are in one partition. */
  newest(entry: Entry<N>): number | undefined;
}

type Result = "posts" | "detections";

const UPSERTS = {
  posts: upsertNewest("posts", "newest", "subject", "fetchedAt, generation, offset"),
  detections: upsertNewest("detections", "newest", "subject", "faces, generation, offset"),
};

const keyOf = ({ topic, value }: Entry<Result>): string => (topic === "posts" ? urlId(value.url) : value.sha256);

/** Where the newest posts of each page are, and the newest detection of each image. */
export const NEWEST_RESULTS: ViewDefinition<Result, NewestOffsets<Result>> = {
  name: "latest",
  version: 2,
  topics: ["posts", "detections"],
  tables: `CREATE TABLE newest (
    subject TEXT PRIMARY KEY, fetchedAt INTEGER, faces INTEGER, generation INTEGER, offset INTEGER) WITHOUT ROWID`,
  open(database) {
    const sql = preparer(database);
    return {
      fold(entry) {
        const { fetchedAt, generation } = entry.value;
        const faces = entry.topic === "detections" ? (entry.value.faces?.length ?? null) : null;
        sql(UPSERTS[entry.topic]).run({ subject: keyOf(entry), fetchedAt, faces, generation, offset: entry.offset });
      },
      newest: (entry) => sql<number>("SELECT offset FROM newest WHERE subject = ?").pluck().get(keyOf(entry)),
    };
  },
};

/** Drops the records that any other in the log replaces. Reading to the end pays where each is costly to process. */
export async function withoutSuperseded<E extends Entry<Result>>(
  view: View<NewestOffsets<Result>>,
  entries: E[],
): Promise<E[]> {
  await view.catchUp();
  return entries.filter((entry) => view.state.newest(entry) === entry.offset);
}
