import { HASH_INDEX } from "../processors/dedup/hash-index.ts";
import { createDedup } from "../processors/dedup/processor.ts";
import { createDetector } from "../processors/detector/processor.ts";
import { createDownloader } from "../processors/downloader/processor.ts";
import { createEmbedder, createImageEmbedder } from "../processors/embedder/processor.ts";
import { EMBEDDED_VIEW, earlierVectors } from "../processors/embedder/stored-vectors.ts";
import { createFetcher } from "../processors/fetcher/processor.ts";
import { createFrontier } from "../processors/frontier/schedule/scheduler.ts";
import { createIntake } from "../processors/intake/processor.ts";
import { keepingByMeaning } from "../processors/miner/about.ts";
import { createMiner } from "../processors/miner/processor.ts";
import { createNotifier } from "../processors/notifier/processor.ts";
import { VECTOR_LEDGER } from "../processors/qdrant-sink/ledger.ts";
import { createQdrantSink } from "../processors/qdrant-sink/processor.ts";
import { createS3Sink } from "../processors/s3-sink/processor.ts";
import { LATEST_VIEW, withoutSuperseded } from "../runtime/state/newest.ts";
import { TOPICS } from "../schemas/topics.ts";
import { processor, source } from "./define.ts";

/** The whole system. Topic creation, replay, lag, back-pressure and the diagram in the docs all derive from it. */
export const TOPOLOGY = {
  topics: TOPICS,
  /** Where the graph closes into a cycle. */
  feedback: "crawl-events" as const,
  stages: [
    processor({ name: "intake", inputs: ["seeds"], outputs: ["rejections", "crawl-events"] }, () =>
      createIntake(Date.now),
    ),
    source(
      {
        name: "frontier",
        inputs: ["crawl-events"],
        outputs: ["page-requests", "image-requests", "rejections", "crawl-events", "site-endings"],
      },
      ({ settings }) => createFrontier(settings),
    ),
    processor(
      { name: "fetcher", inputs: ["page-requests"], outputs: ["pages", "rejections", "crawl-events"], leases: true },
      async (parts) => createFetcher({ ...parts, leaseFetcher: await parts.leaseFetcher() }),
    ),
    processor(
      { name: "miner", inputs: ["pages"], outputs: ["posts", "rejections", "crawl-events"], replayable: true },
      async (parts) => {
        await parts.load("mine");
        const mine = keepingByMeaning(parts.task("mine"), parts, parts.task("embedPassages"));
        return createMiner({ ...parts, mine });
      },
    ),
    processor(
      {
        name: "downloader",
        inputs: ["image-requests"],
        outputs: ["images", "rejections", "crawl-events"],
        leases: true,
      },
      async (parts) =>
        createDownloader({ ...parts, leaseFetcher: await parts.leaseFetcher(), inspect: parts.task("inspect") }),
    ),
    processor(
      { name: "dedup", inputs: ["images"], outputs: ["verdicts", "unique-images"], replayable: true, cumulative: true },
      async (parts) =>
        createDedup({ ...parts, index: await parts.views.open(HASH_INDEX), compare: parts.task("compare") }),
    ),
    processor({ name: "detector", inputs: ["unique-images"], outputs: ["detections"], replayable: true }, (parts) =>
      createDetector({ ...parts, detect: parts.task("detect") }),
    ),
    processor(
      { name: "s3-sink", inputs: ["posts", "detections"], outputs: [], replayable: true },
      async ({ blobs, views, mirror }) => createS3Sink(blobs, await views.open(LATEST_VIEW), mirror),
    ),
    processor(
      { name: "embedder", inputs: ["posts"], outputs: ["vectors"], replayable: true, background: true },
      async ({ background: { task, threads }, views, recordAt, ...parts }) =>
        createEmbedder(
          { ...parts, threads, earlier: earlierVectors(await views.open(EMBEDDED_VIEW), recordAt) },
          task("embedPassages"),
          withoutSuperseded(await views.open(LATEST_VIEW)),
        ),
    ),
    processor(
      { name: "image-embedder", inputs: ["detections"], outputs: ["vectors"], replayable: true, background: true },
      async ({ background: { task, threads }, views, ...parts }) =>
        createImageEmbedder(
          { ...parts, threads },
          task("embedImages"),
          withoutSuperseded(await views.open(LATEST_VIEW)),
        ),
    ),
    processor(
      { name: "qdrant-sink", inputs: ["vectors"], outputs: [], replayable: true, background: true },
      async ({ vectors, views, mirror }) => createQdrantSink(await vectors(), await views.open(VECTOR_LEDGER), mirror),
    ),
    processor(
      { name: "notifier", inputs: ["site-endings", "dead-letters"], outputs: [], background: true },
      createNotifier,
    ),
  ],
};
