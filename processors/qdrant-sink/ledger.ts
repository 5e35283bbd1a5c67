import { preparer } from "../../connectors/sqlite.ts";
import { sumOf } from "../../runtime/flow/lag.ts";
import type { NewestOffsets } from "../../runtime/state/newest.ts";
import { upsertNewest } from "../../runtime/state/newest.ts";
import type { ViewDefinition } from "../../runtime/state/view.ts";
import type { Collection } from "../../schemas/records/vectors.ts";

export interface CollectionStats {
  collection: Collection;
  model: string;
  /** Posts, or images. */
  items: number;
  points: number;
}

export interface VectorLedger extends NewestOffsets<"vectors"> {
  /** What the index holds once the sink has caught up. */
  collectionStats(): CollectionStats[];
}

const COLUMNS = "collection, model, items, points, fetchedAt, generation, offset";
const UPSERT = upsertNewest("vectors", "ledger", "subject", COLUMNS);

/** The newest record of vectors of each page and image. */
export const VECTOR_LEDGER: ViewDefinition<"vectors", VectorLedger> = {
  name: "vector-ledger",
  version: 1,
  topics: ["vectors"],
  tables: `
    CREATE TABLE ledger (
      subject TEXT PRIMARY KEY, collection TEXT NOT NULL, model TEXT NOT NULL, items INTEGER NOT NULL,
      points INTEGER NOT NULL, fetchedAt INTEGER NOT NULL, generation INTEGER NOT NULL, offset INTEGER NOT NULL
    ) WITHOUT ROWID`,
  open(database) {
    const sql = preparer(database);
    return {
      fold({ value, offset }) {
        const points = sumOf(value.items, ({ chunks }) => chunks);
        sql(UPSERT).run({ ...value, items: value.items.length, points, offset });
      },
      newest: ({ value }) => sql<number>("SELECT offset FROM ledger WHERE subject = ?").pluck().get(value.subject),
      collectionStats: () =>
        sql<CollectionStats>(
          `SELECT collection, model, sum(items) AS items, sum(points) AS points FROM ledger WHERE points > 0
           GROUP BY collection, model ORDER BY collection DESC`,
        ).all(),
    };
  },
};
