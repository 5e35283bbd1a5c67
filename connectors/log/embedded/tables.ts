import type { Database } from "better-sqlite3";
import { UserError } from "../../../schemas/errors.ts";
import type { Bounds, CommittedOffset, Message, NewTopic, Offsets } from "../log.ts";

const FORMAT = 1;

const TABLES = `
  CREATE TABLE topics (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, forever INTEGER NOT NULL,
    start INTEGER NOT NULL DEFAULT 0, end INTEGER NOT NULL DEFAULT 0
  );
  CREATE TABLE records (topic INTEGER NOT NULL, offset INTEGER NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL);
  CREATE UNIQUE INDEX records_in_order ON records (topic, offset);
  CREATE TABLE commits (
    consumer TEXT NOT NULL, topic TEXT NOT NULL, offset INTEGER NOT NULL, generation INTEGER NOT NULL,
    PRIMARY KEY (consumer, topic)
  ) WITHOUT ROWID;
  PRAGMA user_version = ${FORMAT};`;

const READ_RECORDS = 1000;
const READ_BYTES = 1024 * 1024;

export interface StoredTopic extends Bounds {
  id: number;
  forever: number;
}

export interface Commit extends CommittedOffset {
  group: string;
}

export interface LogTables {
  create(topics: NewTopic[]): void;
  topics(names: string[]): StoredTopic[];
  write(messages: Message[], commits: Commit[]): void;
  read(topic: string, offset: number): { offset: number; value: Buffer }[];
  erase(records: Offsets[]): void;
  committed(group: string): CommittedOffset[];
}

export function logTables(database: Database): LogTables {
  database.transaction(() => checkFormat(database)).immediate();
  const create = database.prepare("INSERT OR IGNORE INTO topics (name, forever) VALUES (?, ?)");
  const topicNamed = database.prepare<[string], StoredTopic>(
    "SELECT id, name AS topic, 0 AS partition, start, end, forever FROM topics WHERE name = ?",
  );
  const insert = database.prepare("INSERT INTO records VALUES (?, ?, ?, ?)");
  const setBounds = database.prepare("UPDATE topics SET start = :start, end = :end WHERE id = :id");
  const commit = database.prepare("REPLACE INTO commits VALUES (:group, :topic, :offset, :generation)");
  const trim = database.prepare("DELETE FROM records WHERE topic = :id AND offset < :start");
  const select = database.prepare<[string, number], { offset: number; value: Buffer }>(
    "SELECT offset, value FROM records WHERE topic = (SELECT id FROM topics WHERE name = ?) AND offset >= ? ORDER BY offset",
  );
  const erase = database.prepare(
    "DELETE FROM records WHERE topic = (SELECT id FROM topics WHERE name = ?) AND offset = ?",
  );
  const committed = database.prepare<[string], CommittedOffset>(
    "SELECT topic, 0 AS partition, offset, generation FROM commits WHERE consumer = ?",
  );

  const write = database.transaction((messages: Message[], commits: Commit[]) => {
    const changed = new Map<string, StoredTopic>();
    const change = (name: string): StoredTopic => {
      const topic = changed.get(name) ?? topicNamed.get(name);
      if (!topic) throw new Error(`The topic ${name} does not exist`);
      changed.set(name, topic);
      return topic;
    };
    for (const { topic: name, key, value } of messages) {
      const topic = change(name);
      insert.run(topic.id, topic.end++, key, value);
    }
    for (const position of commits) {
      commit.run(position);
      // A topic with short retention has one consumer, so committed records can be deleted.
      const topic = change(position.topic);
      if (topic.forever) continue;
      topic.start = Math.max(topic.start, position.offset);
      trim.run(topic);
    }
    for (const topic of changed.values()) setBounds.run(topic);
  });

  return {
    create: database.transaction((topics: NewTopic[]) => {
      for (const { name, forever } of topics) create.run(name, Number(forever));
    }).immediate,
    topics: (names) => names.flatMap((name) => topicNamed.get(name) ?? []),
    write: write.immediate,
    read(topic, offset) {
      const records = [];
      let bytes = 0;
      for (const record of select.iterate(topic, offset)) {
        bytes += record.value.length;
        if (records.push(record) === READ_RECORDS || bytes >= READ_BYTES) break;
      }
      return records;
    },
    erase: database.transaction((records: Offsets[]) => {
      for (const { topic, offsets } of records) for (const offset of offsets) erase.run(topic, offset);
    }).immediate,
    committed: (group) => committed.all(group),
  };
}

function checkFormat(database: Database): void {
  const format = database.pragma("user_version", { simple: true });
  if (format === 0) database.exec(TABLES);
  else if (format !== FORMAT) {
    throw new UserError(`${database.name} has format ${format}, and this gleaner reads ${FORMAT}. Upgrade gleaner.`);
  }
}
