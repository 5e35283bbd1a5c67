import { preparer } from "../../connectors/sqlite.ts";
import type { Delivery, Entry } from "../../runtime/processor.ts";
import type { View, ViewDefinition } from "../../runtime/view.ts";
import { urlId } from "../../schemas/ids.ts";

type Result = "posts" | "detections";

export interface Latest {
  fold(entry: Entry<Result>): void;
  isLatest(entry: Entry<Result>): boolean;
}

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
      isLatest: (entry) =>
        !!sql("SELECT 1 FROM latest WHERE subject = :subject AND offset = :offset").get(versionOf(entry)),
    };
  },
};

/** At most one delivery per subject. One that is left out has a higher record in the log, written or yet to be. */
export async function onlyLatest<D extends Delivery<Result>>(latest: View<Latest>, deliveries: D[]): Promise<D[]> {
  await latest.catchUp(deliveries);
  return deliveries.filter((delivery) => latest.state.isLatest(delivery));
}

/** Like `onlyLatest`, but it reads on to the end of the log, which pays where each record is costly to process. */
export function withoutSuperseded(latest: View<Latest>): <D extends Delivery<Result>>(deliveries: D[]) => Promise<D[]> {
  return async (deliveries) => {
    await latest.catchUp();
    return onlyLatest(latest, deliveries);
  };
}
