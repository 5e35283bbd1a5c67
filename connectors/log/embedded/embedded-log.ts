// The log in one SQLite file, for use without Kafka. Each topic has one partition. A file lock lets one process run the
// processors; any other may read and append.
import { EventEmitter } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Database } from "better-sqlite3";
import { isLocked, openDatabase, scrub, tryLock } from "../../sqlite.ts";
import { GroupWriter } from "../group-writer.ts";
import type {
  Bounds,
  CommittedOffset,
  Log,
  Member,
  Message,
  NewTopic,
  Offsets,
  Reader,
  TopicDescription,
  TopicPartition,
} from "../log.ts";
import { refuseOversized } from "../log.ts";
import { type Commit, type LogTables, logTables } from "./tables.ts";

/** How often a waiting reader checks for appends by other processes. Appends in this process wake it at once. */
const POLL_MS = 250;

export class EmbeddedLog implements Log {
  readonly location: string;
  readonly #database: Database;
  readonly #tables: LogTables;
  readonly #appended = new EventEmitter().setMaxListeners(0);
  readonly #writer = new GroupWriter<Message | Commit>((items) => this.#write(items));
  #lock: { close(): void } | null = null;

  constructor(file: string) {
    this.location = file;
    this.#database = openDatabase(file);
    // A small cache is enough: records are read soon after they are written, from the operating system's cache.
    this.#database.pragma("cache_size = -4000");
    this.#tables = logTables(this.#database);
  }

  async createTopics(topics: NewTopic[]): Promise<void> {
    this.#tables.create(topics);
  }

  async describeTopics(names: string[]): Promise<TopicDescription[]> {
    return this.#tables
      .topics(names)
      .map(({ topic, forever }) => ({ name: topic, partitions: 1, dropsRecords: forever ? null : "brief retention" }));
  }

  async append(messages: Message[]): Promise<void> {
    refuseOversized(messages);
    await this.#writer.add(messages);
  }

  async erase(records: Offsets[]): Promise<void> {
    this.#tables.erase(records);
    scrub(this.#database);
  }

  reader({ topic }: TopicPartition): Reader {
    let closed = false;
    let wake = (): void => {};
    const waitForAppend = (): Promise<void> =>
      new Promise((resolve) => {
        wake = () => {
          clearTimeout(timer);
          this.#appended.off(topic, wake);
          resolve();
        };
        const timer = setTimeout(wake, POLL_MS);
        this.#appended.on(topic, wake);
      });
    const readStored = (offset: number): Awaited<ReturnType<Reader["read"]>> => {
      if (closed) return { records: [], next: offset };
      // Read the end first. If no records follow, those up to the end were erased, and `next` skips them.
      const end = this.#tables.topics([topic])[0]?.end ?? 0;
      const records = this.#tables.read(topic, offset);
      return { records, next: (records.at(-1)?.offset ?? Math.max(offset, end) - 1) + 1 };
    };
    return {
      async read(offset) {
        // Reading is synchronous, so a long run of reads would otherwise starve timers and sockets.
        await nextTurn();
        const read = readStored(offset);
        return read.next > offset || closed ? read : waitForAppend().then(() => readStored(offset));
      },
      close() {
        closed = true;
        wake();
      },
    };
  }

  async bounds(topics: string[]): Promise<Bounds[]> {
    return this.#tables.topics(topics).map(({ topic, partition, start, end }) => ({ topic, partition, start, end }));
  }

  async committed(group: string, topics: string[]): Promise<CommittedOffset[]> {
    return this.#tables.committed(group).filter(({ topic }) => topics.includes(topic));
  }

  tryLock(): boolean {
    this.#lock ??= tryLock(`${this.location}.lock`);
    return this.#lock !== null;
  }

  member(group: string, topics: string[]): Member {
    return {
      join: async () => ({
        partitions: topics.map((topic) => ({ topic, partition: 0 })),
        revoked: new AbortController().signal,
        commit: (positions) => this.#writer.add(positions.map((position) => ({ ...position, group }))),
      }),
      leave: async () => {},
    };
  }

  /** The process that holds the lock counts as the one member of every group. */
  async members(groups: string[]): Promise<number[]> {
    const taken = this.#lock !== null || isLocked(`${this.location}.lock`);
    return groups.map(() => Number(taken));
  }

  async close(): Promise<void> {
    await this.#writer.settled();
    this.#database.close();
    this.#lock?.close();
  }

  #write(items: (Message | Commit)[]): void {
    const messages = items.filter((item) => "value" in item);
    const commits = items.filter((item) => "group" in item);
    this.#tables.write(messages, commits);
    for (const topic of new Set(messages.map((message) => message.topic))) this.#appended.emit(topic);
  }
}
