// A replay or a refresh writes a page again, mostly with the same posts. This finds their vectors in the log.
import { preparer } from "../../connectors/sqlite.ts";
import { SENTENCE_MODEL } from "../../embedding/models.ts";
import type { View, ViewDefinition, ViewState } from "../../runtime/state/view.ts";
import type { RecordAt } from "../../runtime/topic-client.ts";
import { urlId } from "../../schemas/ids.ts";
import type { PagePosts } from "../../schemas/records/posts.ts";
import { floatsByItem } from "../../schemas/records/vectors.ts";

/** The vectors of one post. */
export interface Embedding {
  chunks: number;
  floats: Buffer;
}

interface VectorOffsets extends ViewState<"posts" | "vectors"> {
  find(page: PagePosts): { partition: number; offset: number } | undefined;
}

/** Where each page's last vectors are. They do not hold the title that led each chunk, so the posts supply that. */
export const EMBEDDED_VIEW: ViewDefinition<"posts" | "vectors", VectorOffsets> = {
  name: "embedded",
  version: 1,
  topics: ["posts", "vectors"],
  tables: `
    CREATE TABLE titles (
      subject TEXT, fetchedAt INTEGER, generation INTEGER, title TEXT, PRIMARY KEY (subject, fetchedAt, generation)
    ) WITHOUT ROWID;
    CREATE TABLE places (
      subject TEXT PRIMARY KEY, fetchedAt INTEGER, generation INTEGER, partition INTEGER, offset INTEGER
    ) WITHOUT ROWID`,
  open(database) {
    const sql = preparer(database);
    return {
      fold({ topic, partition, offset, value }) {
        const { fetchedAt, generation } = value;
        if (topic === "posts") {
          sql("REPLACE INTO titles VALUES (?, ?, ?, ?)").run(urlId(value.url), fetchedAt, generation, value.title);
        } else if (value.model === SENTENCE_MODEL && value.items.length > 0) {
          const row = [value.subject, fetchedAt, generation, partition, offset];
          sql("REPLACE INTO places VALUES (?, ?, ?, ?, ?)").run(row);
        }
      },
      find: ({ url, title }) =>
        sql<{ partition: number; offset: number }>(
          `SELECT partition, offset FROM places JOIN titles USING (subject, fetchedAt, generation)
           WHERE subject = ? AND title IS ?`,
        ).get(urlId(url), title),
    };
  },
};

/** What has been embedded of a page under its present title, by `contentHash`. */
export async function storedVectors(
  view: View<VectorOffsets>,
  recordAt: RecordAt,
  page: PagePosts,
): Promise<Map<string, Embedding>> {
  await view.catchUp();
  const at = view.state.find(page);
  const record = at && (await recordAt({ topic: "vectors", ...at }));
  return new Map(
    record ? floatsByItem(record).map(({ item: { hash, chunks }, floats }) => [hash, { chunks, floats }]) : [],
  );
}
