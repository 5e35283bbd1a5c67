import type { Blobs } from "../connectors/blobs/blobs.ts";
import type { Renderer } from "../connectors/browser/renderer.ts";
import type { DecodedImageCache } from "../connectors/images/decoded-cache.ts";
import type { VectorIndex } from "../connectors/vectors/vectors.ts";
import type { LeaseFetcher } from "../fetching/lease-fetcher.ts";
import { takingOver } from "../fetching/lease-processor.ts";
import { runProcessor } from "../runtime/consumer/runner.ts";
import { runSource, type Source, type SourceRuntime } from "../runtime/consumer/source.ts";
import { unlessInterrupted } from "../runtime/outage-retry.ts";
import type { Processor } from "../runtime/processor.ts";
import type { Stage } from "../runtime/stage.ts";
import type { Mirror } from "../runtime/state/sink-writer.ts";
import type { ViewState } from "../runtime/state/view.ts";
import type { ViewRegistry } from "../runtime/state/view-registry.ts";
import type { RecordAt } from "../runtime/topic-client.ts";
import type { Settings } from "../schemas/settings/index.ts";
import type { TopicName } from "../schemas/topics.ts";
import type { TaskPool } from "../worker/thread-pool.ts";

/** What a processor can be handed. Each takes only what it names. */
export interface Parts {
  settings(): Settings;
  blobs: Blobs;
  decodedImages: DecodedImageCache;
  views: ViewRegistry;
  recordAt: RecordAt;
  /** How a sink keeps a store equal to the highest records of a topic. */
  mirror: Mirror;
  /** Leases of an earlier epoch are void. */
  voidBefore: number;
  /** One for the process, so that a host's pace covers pages and images. */
  leaseFetcher(): Promise<LeaseFetcher>;
  /** One browser for the process, started by the first page that needs it. */
  renderer: Renderer;
  /** How the miner reads a page's bytes, and which links it follows. The fetcher does the same. */
  decode(body: Buffer, contentType: string | undefined): string;
  follows(url: string): boolean;
  /** A function that runs on a worker thread. */
  task: TaskPool["task"];
  load: TaskPool["load"];
  threads: number;
  /** Threads of their own for background stages, so that no crawl waits behind an embedding. */
  background: { task: TaskPool["task"]; threads: number };
  vectors(): Promise<VectorIndex>;
  /** The folder for downloaded models. */
  cache: string;
  count(event: string, label: string, times?: number): void;
  warn(message: string): void;
}

export interface StageDefinition extends Stage {
  /** It decides what is requested, so starting it voids the leases that are out. */
  schedules: boolean;
  run(parts: Parts, runtime: SourceRuntime, stopping: AbortSignal): Promise<void>;
}

export function processor<const In extends TopicName, const Out extends TopicName = never>(
  stage: Stage<In, Out>,
  create: (parts: Parts) => Processor<NoInfer<In>, NoInfer<Out>> | Promise<Processor<NoInfer<In>, NoInfer<Out>>>,
): StageDefinition {
  const run: StageDefinition["run"] = async (parts, runtime, stopping) => {
    const created = await runtime.outages.retry<Processor<In, Out>>(async () => create(parts), stopping);
    await runProcessor(stage, stage.leases ? takingOver(created, parts.voidBefore) : created, runtime, stopping);
  };
  return { ...stage, schedules: false, run: (...given) => unlessInterrupted(run(...given)) };
}

export function source<const In extends TopicName, const Out extends TopicName, State extends ViewState<In>>(
  stage: Stage<In, Out>,
  create: (parts: Parts) => Source<NoInfer<In>, NoInfer<Out>, State>,
): StageDefinition {
  return {
    ...stage,
    schedules: true,
    run: (parts, runtime, stopping) => runSource(stage, create(parts), runtime, stopping),
  };
}
