// A view is state derived from topics by a fold, like a Kafka Streams table. It is cached in SQLite with the offsets
// that it has reached, and can always be built again from the log.
import type { Database, Statement } from "better-sqlite3";
import pLimit from "p-limit";
import { partitionKey, type Read, type Reader, type TopicPartition } from "../../connectors/log/log.ts";
import type { Logger } from "../../connectors/logger.ts";
import { openDatabase } from "../../connectors/sqlite.ts";
import { BadRecord, isDiskFull, messageOf, UserError } from "../../schemas/errors.ts";
import type { RecordOf, TopicName } from "../../schemas/topics.ts";
import { redact } from "../../schemas/topics.ts";
import type { OutageRetrier } from "../outage-retry.ts";
import type { Entry } from "../processor.ts";
import type { TopicClient } from "../topic-client.ts";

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

export interface ViewSource {
  topics: TopicClient;
  logger: Logger;
  file: string;
  /** Fold only this partition of each topic. */
  partition?: number | undefined;
}

/** A read gives at most about a megabyte. */
const BULK_READS = 32;
/** Holds what such a transaction changes, so that no page is written twice. */
const BULK_CACHE_KIB = 64_000;

const OFFSETS_TABLE = "CREATE TABLE folded (place TEXT PRIMARY KEY, next INTEGER NOT NULL) WITHOUT ROWID";

/**
 * Keeps a view's SQLite database up to date with the log. Each run of records is folded in one transaction with the
 * offset after it. That offset is read inside the transaction, so neither a crash nor a second process can fold a
 * record twice.
 */
export class CachedView<N extends TopicName, State extends ViewState<N>> implements View<State> {
  readonly state: State;
  readonly database: Database;
  readonly #definition: ViewDefinition<N, State>;
  readonly #source: ViewSource;
  readonly #next: Statement<[string], number>;
  readonly #foldRead: (at: TopicPartition<N>, read: Read) => void;
  readonly #readers = new Map<string, Reader>();
  readonly #oneAtATime = pLimit(1);

  constructor(definition: ViewDefinition<N, State>, source: ViewSource) {
    this.#definition = definition;
    this.#source = source;
    const database = openDatabase(source.file);
    // A checkpoint waits for the disk twice, and a busy fold fills the usual 1,000 pages in every transaction.
    database.pragma("wal_autocheckpoint = 16000");
    this.database = database;
    const isNew = (): boolean => !database.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'folded'").get();
    if (isNew())
      database.transaction(() => isNew() && database.exec(`${OFFSETS_TABLE}; ${definition.tables}`)).immediate();
    this.state = definition.open(database);
    this.#next = database.prepare<[string], number>("SELECT next FROM folded WHERE place = ?").pluck();
    const advance = database.prepare("REPLACE INTO folded VALUES (?, ?)");
    this.#foldRead = database.transaction((at: TopicPartition<N>, { records, next }: Read) => {
      const from = this.next(at);
      for (const record of records) if (record.offset >= from) this.#foldRecord(at, record);
      if (next > from) advance.run(partitionKey(at), next);
    }).immediate;
  }

  /** The first offset that is not yet folded. */
  next(at: TopicPartition): number {
    return this.#next.get(partitionKey(at)) ?? 0;
  }

  /** It ends early, without having caught up, if the signal aborts. */
  catchUp(through?: (TopicPartition & { offset: number })[], signal?: AbortSignal): Promise<void> {
    return this.#oneAtATime(async () => {
      const { topics, partition } = this.#source;
      const targets =
        through?.map(({ topic, partition, offset }) => ({ topic: topic as N, partition, end: offset + 1 })) ??
        (await topics.bounds(this.#definition.topics));
      for (const target of targets) {
        if (partition !== undefined && target.partition !== partition) continue;
        while (this.next(target) < target.end && !signal?.aborted) await this.#readOn(this.#readerOf(target), target);
      }
    });
  }

  /** Folds one partition as it grows, until the signal aborts. */
  async follow(at: TopicPartition<N>, outages: OutageRetrier, signal: AbortSignal, changed: () => void): Promise<void> {
    const reader = this.#source.topics.reader(at);
    signal.addEventListener("abort", reader.close);
    // Its own position, because another process may fold first, and the caller must still be told of the change.
    let seen = this.next(at);
    try {
      while (!signal.aborted) {
        const read = await outages.retry(() => reader.read(seen), signal);
        if (read.next === seen) continue;
        this.#foldRead(at, read);
        seen = read.next;
        changed();
      }
    } finally {
      signal.removeEventListener("abort", reader.close);
      reader.close();
    }
  }

  close(): void {
    for (const reader of this.#readers.values()) reader.close();
    this.database.close();
  }

  #readerOf(at: TopicPartition<N>): Reader {
    const reader = this.#readers.get(partitionKey(at)) ?? this.#source.topics.reader(at);
    this.#readers.set(partitionKey(at), reader);
    return reader;
  }

  async #readOn(reader: Reader, at: TopicPartition<N> & { end: number }): Promise<void> {
    const reads = [await reader.read(this.next(at))];
    const next = (): number => reads.at(-1)?.next ?? 0;
    while (this.#definition.bulk && reads.length < BULK_READS && next() < at.end) reads.push(await reader.read(next()));
    if (reads.length === BULK_READS) this.database.pragma(`cache_size = -${BULK_CACHE_KIB}`);
    this.#foldRead(at, { records: reads.flatMap(({ records }) => records), next: next() });
  }

  /** A bad record is logged and skipped. Any other failure stops the process, or the view would be quietly wrong. */
  #foldRecord({ topic, partition }: TopicPartition<N>, { offset, value: bytes }: Read["records"][number]): void {
    const { topics, logger } = this.#source;
    let entry = null;
    try {
      entry = { topic, partition, offset, value: topics.codec(topic).decode(bytes) } as Entry<N>;
      const value = redact(topic, entry.value as RecordOf<N>, topics.erasures);
      if (value) this.state.fold({ ...entry, value });
    } catch (error) {
      const view = `The ${this.#definition.name} view`;
      const record = `the record at ${topics.name(topic)}/${partition}@${offset}: ${messageOf(error)}`;
      if (!entry || error instanceof BadRecord) logger.warn(`${view} passes over ${record}`);
      else throw isDiskFull(error) ? error : new UserError(`${view} fails on ${record}`, { cause: error });
    }
  }
}
