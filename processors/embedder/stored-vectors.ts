import { preparer } from "../../connectors/sqlite.ts";
import { SENTENCE_MODEL } from "../../embedding/models.ts";
import { sumOf } from "../../runtime/flow/lag.ts";
import type { View, ViewDefinition, ViewState } from "../../runtime/state/view.ts";
import type { RecordAt } from "../../runtime/topic-client.ts";
import { urlId } from "../../schemas/ids.ts";
import type { PagePosts } from "../../schemas/records/posts.ts";

/** The vectors of one post. */
export interface Embedding {
  chunks: number;
  floats: Buffer;
}

/** What has been embedded of a page under its present title, by `contentHash`. */
export type Earlier = (page: PagePosts) => Promise<Map<string, Embedding>>;

interface Embedded extends ViewState<"posts" | "vectors"> {
  find(page: PagePosts): { partition: number; offset: number } | undefined;
}

/** Where each page's last vectors are. They do not hold the title that led each chunk, so the posts supply that. */
export const EMBEDDED_VIEW: ViewDefinition<"posts" | "vectors", Embedded> = {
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
          sql("REPLACE INTO places VALUES (?, ?, ?, ?, ?)").run(
            value.subject,
            fetchedAt,
            generation,
            partition,
            offset,
          );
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

/** A replay of the miner or a refresh writes a page anew, mostly with the same posts, whose vectors are in the log. */
export function earlierVectors(view: View<Embedded>, recordAt: RecordAt): Earlier {
  return async (page) => {
    await view.catchUp();
    const place = view.state.find(page);
    const record = place && (await recordAt({ topic: "vectors", ...place }));
    if (!record) return new Map();
    const chunkBytes = record.floats.length / sumOf(record.items, ({ chunks }) => chunks);
    let end = 0;
    return new Map(
      record.items.map(({ hash, chunks }) => {
        const start = end;
        end += chunks * chunkBytes;
        return [hash, { chunks, floats: record.floats.subarray(start, end) }];
      }),
    );
  };
}
