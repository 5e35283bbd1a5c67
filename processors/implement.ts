// What a processor's folder exports: the views and worker-thread tasks that it needs, and a function that creates it.
// The worker opens those and passes them to that function under the same names, beside the services below.
import type { Blobs } from "../connectors/blobs/blobs.ts";
import type { Renderer } from "../connectors/browser/renderer.ts";
import type { DecodedImageCache } from "../connectors/images/decoded-cache.ts";
import type { VectorIndex } from "../connectors/vectors/vectors.ts";
import type { LeaseFetcher } from "../fetching/lease-fetcher.ts";
import type { SinkWriter } from "../runtime/state/sink-writer.ts";
import type { View, ViewDefinition, ViewState } from "../runtime/state/view.ts";
import type { OnThread, Task } from "../runtime/threads/task.ts";
import type { RecordAt } from "../runtime/topic-client.ts";
import type { Erasures } from "../schemas/erasures.ts";
import type { Settings } from "../schemas/settings/index.ts";
import type { TopicName } from "../schemas/topics.ts";

/** What the processors of one process share. Each takes only what it names. */
export interface Services {
  settings(): Settings;
  erasures: Erasures;
  blobs: Blobs;
  vectors(): Promise<VectorIndex>;
  recordAt: RecordAt;
  writeNewest: SinkWriter;
  leaseFetcher(): Promise<LeaseFetcher>;
  /** One browser for the process, started by the first page that needs it. */
  renderer: Renderer;
  decodedImages: DecodedImageCache;
  /** How many worker threads run this stage's tasks. */
  threads: number;
  /** The folder for downloaded models. */
  cache: string;
  /** Adds to the metric `gleaner_events_total`. */
  count(event: string, label: string, times?: number): void;
  warn(message: string): void;
}

type Views = Record<string, ViewDefinition<TopicName, ViewState<TopicName>>>;
type Tasks = Record<string, Task>;

type Opened<V extends Views> = { [Name in keyof V]: View<ReturnType<V[Name]["open"]>> };
type Callable<T extends Tasks> = { [Name in keyof T]: OnThread<T[Name]["type"]> };

export interface Implementation<Created> {
  views?: Views;
  tasks?: Tasks;
  create(services: Services): Created | Promise<Created>;
}

/** Only types the argument of `create`. */
export function implement<
  Created,
  V extends Views = Record<never, never>,
  T extends Tasks = Record<never, never>,
>(implementation: {
  views?: V;
  tasks?: T;
  create(dependencies: Services & Opened<V> & Callable<T>): Created | Promise<Created>;
}): Implementation<Created> {
  return implementation;
}
