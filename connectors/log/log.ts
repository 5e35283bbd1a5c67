// The interface between processors and the log: topics of ordered partitions, and consumer groups that commit offsets.
// Kafka and the embedded log implement it. Methods throw `Outage` while the log is unavailable.

export interface Log {
  /** For messages. */
  readonly location: string;
  /** Creates missing topics. The embedded log gives every topic one partition. */
  createTopics(topics: NewTopic[]): Promise<void>;
  /** Omits topics that do not exist. */
  describeTopics(names: string[]): Promise<TopicDescription[]>;
  /** Resolves once every message is durable. Messages of one key stay in order. */
  append(messages: Message[]): Promise<void>;
  /** Resolves once the bytes of these records are gone. Every other record keeps its offset. */
  erase(records: Offsets[]): Promise<void>;
  reader(partition: TopicPartition): Reader;
  bounds(topics: string[]): Promise<Bounds[]>;
  /** Leaves out the partitions for which the group has committed nothing. */
  committed(group: string, topics: string[]): Promise<CommittedOffset[]>;
  /** Call before running processors. False when the log allows one such process and another is running. */
  tryLock(): boolean;
  member(group: string, topics: string[]): Member;
  /** How many members each group has now. */
  members(groups: string[]): Promise<number[]>;
  close(): Promise<void>;
}

export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;

/** The retention of a topic that is not kept `forever`. */
export const SHORT_RETENTION_MS = 3_600_000;

export interface NewTopic {
  name: string;
  partitions: number;
  forever: boolean;
}

export interface TopicDescription {
  name: string;
  partitions: number;
  /** The setting under which the topic drops old records, or null when it keeps them all. */
  dropsRecords: string | null;
}

export interface Message {
  topic: string;
  key: string;
  value: Buffer;
}

export interface TopicPartition<Topic extends string = string> {
  topic: Topic;
  partition: number;
}

export interface Offsets<Topic extends string = string> extends TopicPartition<Topic> {
  offsets: number[];
}

export interface Bounds<Topic extends string = string> extends TopicPartition<Topic> {
  start: number;
  /** The offset that the next record will get. */
  end: number;
}

export interface CommittedOffset<Topic extends string = string> extends TopicPartition<Topic> {
  /** The next record to process. */
  offset: number;
  /** The replay generation in which the offset was reached. */
  generation: number;
  /** The offset of the first unfinished lease before `offset`. A log without rebalancing need not store it. */
  open?: number;
}

export interface Read {
  records: { offset: number; value: Buffer }[];
  next: number;
}

export interface Reader {
  /** A batch from `offset` on. Waits briefly at the end of the partition. `next` may skip offsets with no record. */
  read(offset: number): Promise<Read>;
  /** Also ends a read that is waiting, which then returns no records. */
  close(): void;
}

export interface Member {
  /** Joins or rejoins the group. Call it once work on the previous assignment has stopped. */
  join(): Promise<Assignment>;
  leave(): Promise<void>;
}

export interface Assignment<Topic extends string = string> {
  partitions: TopicPartition<Topic>[];
  /** Aborts when a rebalance starts. The next owner waits until this member rejoins. */
  revoked: AbortSignal;
  /** Does nothing once the partitions have passed to another member. */
  commit(positions: CommittedOffset<Topic>[]): Promise<void>;
}

export function partitionKey({ topic, partition }: TopicPartition): string {
  return `${topic}/${partition}`;
}

export function refuseOversized(messages: Message[]): void {
  const large = messages.find(({ value }) => value.length > MAX_MESSAGE_BYTES);
  if (large) {
    throw new Error(`A record of ${large.value.length} bytes for ${large.topic} is over ${MAX_MESSAGE_BYTES} bytes`);
  }
}
