import { preparer } from "../../connectors/sqlite.ts";
import { urlId } from "../../schemas/ids.ts";
import type { Delivery, Entry } from "../processor.ts";
import type { Ranking } from "./sink-writer.ts";
import type { View, ViewDefinition, ViewState } from "./view.ts";

type Result = "posts" | "detections";

export type Latest = ViewState<Result> & Ranking<Result>;

/** A page is known by its URL and ranked by its fetch. A detection is known by its bytes, and counts once it is made. */
function versionOf({ topic, value, offset }: Entry<Result>): object {
  const { generation } = value;
  return topic === "posts"
    ? { subject: urlId(value.url), rank: value.fetchedAt, generation, offset }
    : { subject: value.sha256, rank: Number(value.faces !== null), generation, offset };
}

/** The offset of the highest record of each subject, so that a sink never lets a late write of a stale worker win. */
export const LATEST_VIEW: ViewDefinition<Result, Latest> = {
  name: "latest",
  version: 1,
  topics: ["posts", "detections"],
  tables:
    "CREATE TABLE latest (subject TEXT PRIMARY KEY, rank INTEGER, generation INTEGER, offset INTEGER) WITHOUT ROWID",
  open(database) {
    const sql = preparer(database);
    return {
      fold: (entry) =>
        sql(
          `INSERT INTO latest VALUES (:subject, :rank, :generation, :offset)
           ON CONFLICT DO UPDATE SET rank = :rank, generation = :generation, offset = :offset
           WHERE (:rank, :generation) >= (rank, generation)`,
        ).run(versionOf(entry)),
      highest: (entry) =>
        sql<number>("SELECT offset FROM latest WHERE subject = :subject").pluck().get(versionOf(entry)),
    };
  },
};

/** At most one delivery per subject. It reads on to the end of the log, which pays where each is costly to process. */
export function withoutSuperseded(latest: View<Latest>): <D extends Delivery<Result>>(deliveries: D[]) => Promise<D[]> {
  return async (deliveries) => {
    await latest.catchUp();
    return deliveries.filter((delivery) => latest.state.highest(delivery) === delivery.offset);
  };
}
