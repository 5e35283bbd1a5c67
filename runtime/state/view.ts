// A view is state derived from topics by a fold, like a Kafka Streams table. It is cached in SQLite with the offsets that
// it has reached, and can always be built again from the log.

import type { Database } from "better-sqlite3";
import type { TopicName } from "../../schemas/topics.ts";
import type { Entry } from "../processor.ts";

export interface ViewState<N extends TopicName> {
  /** Runs inside a transaction, once per record. It reads no clock, emits nothing and writes only to the database. */
  fold(entry: Entry<N>): void;
}

/**
 * Several processes may share one cache, so whatever `State` keeps in memory must come from the database, and not
 * from the calls of `fold`.
 */
export interface ViewDefinition<N extends TopicName, State extends ViewState<N>> {
  name: string;
  /** Raise it when the tables or the fold change: a cache of another version is folded again. */
  version: number;
  topics: N[];
  /** It is large and no processor waits on it, so it catches up in long transactions, which write far less. */
  bulk?: true;
  /** SQL that creates the tables. */
  tables: string;
  open(database: Database): State;
}

export interface View<State> {
  state: State;
  /** Folds everything that the log holds now, or only as far as the given records in their partitions. */
  catchUp(through?: { topic: string; partition: number; offset: number }[]): Promise<void>;
}
