import { getContent } from "../connectors/blobs/blobs.ts";
import type { Services } from "../processors/implement.ts";
import type { Processor } from "../runtime/processor.ts";
import { eachRecord } from "../runtime/processor.ts";
import { UserError } from "../schemas/errors.ts";
import { plainSeed } from "../schemas/seed.ts";
import type { RecordOf } from "../schemas/topics.ts";
import { type StageDefinition, stage } from "../topology/define.ts";

const RESULT_TOPICS = ["pages", "posts", "images", "unique-images", "detections", "rejections"] as const;
export type ResultTopic = (typeof RESULT_TOPICS)[number];

export interface ProcessorContext {
  /** Aborts when the crawl is told to stop. */
  signal: AbortSignal;
  /** The bytes of an image, or of a page too large for its record. */
  content(sha256: string): Promise<Buffer>;
  /** Adds a seed, once this record is done. It grants no access to a private address. */
  seed(url: string): void;
}

export interface ProcessorDefinition<Topic extends ResultTopic> {
  /** Its position in the log is kept under this name, so a new name starts from the first record. */
  name: string;
  input: Topic;
  /** Records in flight at once. At 1, the default, each partition's arrive in order. */
  concurrency?: number;
  /** A record can come twice, so make the effect idempotent. One that keeps throwing becomes a dead letter. */
  process(record: RecordOf<Topic>, context: ProcessorContext): unknown;
}

export type OwnProcessor = StageDefinition;

/** A stage like the built-in ones: it has lag, holds the crawl back when it is slow, and is waited for at the end. */
export function defineProcessor<const Topic extends ResultTopic>(definition: ProcessorDefinition<Topic>): OwnProcessor {
  const { name, input, concurrency = 1 } = definition;
  const wrong = (what: string): UserError => new UserError(`The processor ${JSON.stringify(name)} needs ${what}`);
  if (!/^[a-z][a-z0-9-]{0,63}$/.test(name ?? "")) throw wrong("a name of lower-case letters, digits and hyphens");
  if (!RESULT_TOPICS.includes(input)) throw wrong(`one of these as its input: ${RESULT_TOPICS.join(", ")}`);
  if (!Number.isInteger(concurrency) || concurrency < 1) throw wrong("a whole number from 1 as its concurrency");
  if (typeof definition.process !== "function") throw wrong("a function named process");

  const create = ({ blobs }: Services): Processor<ResultTopic, "seeds"> => ({
    concurrency,
    process: eachRecord(async ({ value }, signal) => {
      const urls: string[] = [];
      await definition.process(value as RecordOf<Topic>, {
        signal,
        content: (sha256) => getContent(blobs, sha256),
        seed: (url) => void urls.push(url),
      });
      return { seeds: urls.map(plainSeed) };
    }),
  });
  return { name, ...stage<ResultTopic, "seeds">({ create }, [input], ["seeds"]) };
}
