/** What gleaner needs of a log, in Kafka's words. A log that is away throws `Outage`. */
export interface Log {
  /** Where the log is, for people. */
  readonly location: string;
  /** Creates those that are missing. The embedded log gives every topic one partition. */
  createTopics(topics: NewTopic[]): Promise<void>;
  /** Describes those that exist. */
  describeTopics(names: string[]): Promise<TopicDescription[]>;
  /** Resolves once every message is durable. Messages of one key stay in order. */
  append(messages: Message[]): Promise<void>;
  /** Resolves once the bytes of these records are gone. Every other record keeps its offset. */
  erase(records: Offsets[]): Promise<void>;
  reader(place: TopicPartition): Reader;
  bounds(topics: string[]): Promise<Bounds[]>;
  /** Leaves out the partitions for which the group has committed nothing. */
  committed(group: string, topics: string[]): Promise<CommittedOffset[]>;
  /** Asks for the right to run processors. False when the log allows one such process, and another has it. */
  reserve(): boolean;
  member(group: string, topics: string[]): Member;
  /** How many members each group has now. */
  members(groups: string[]): Promise<number[]>;
  close(): Promise<void>;
}

/** The largest message that a log takes. */
export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;

/** How long a topic that does not keep its records for ever keeps them. */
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
  /** The replay under which the offset was reached. */
  generation: number;
  /** The first lease before `offset` that is not served yet. A log without rebalancing need not keep it. */
  open?: number;
}

export interface Read {
  records: { offset: number; value: Buffer }[];
  next: number;
}

export interface Reader {
  /**
   * A bounded run of records from `offset`, or from the first one kept after it. At the end of the partition it waits a
   * little for more. `next` is where to read on, and may skip offsets that hold no record.
   */
  read(offset: number): Promise<Read>;
  /** Also ends a read that is waiting, which then returns no records. */
  close(): void;
}

export interface Member {
  /** Joins the group, or joins it again. Call it when the work under the last claim has stopped. */
  claim(): Promise<Assignment>;
  leave(): Promise<void>;
}

export interface Assignment<Topic extends string = string> {
  partitions: TopicPartition<Topic>[];
  /** Aborts when the group wants the partitions back. The next owner waits until this member claims again. */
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
