// The whole dataflow. Topic creation, replay, lag, back-pressure, erasure and the diagram in the docs derive from it.
// The topics are defined in schemas/topics.ts. A stage's outputs are written in the order in which they stand here.
import { DEDUP } from "../processors/dedup/processor.ts";
import { DETECTOR } from "../processors/detector/processor.ts";
import { DOWNLOADER } from "../processors/downloader/processor.ts";
import { EMBEDDER, IMAGE_EMBEDDER } from "../processors/embedder/processor.ts";
import { FETCHER } from "../processors/fetcher/processor.ts";
import { FRONTIER } from "../processors/frontier/processor.ts";
import { INTAKE } from "../processors/intake/processor.ts";
import { MINER } from "../processors/miner/processor.ts";
import { NOTIFIER } from "../processors/notifier/processor.ts";
import { QDRANT_SINK } from "../processors/qdrant-sink/processor.ts";
import { S3_SINK } from "../processors/s3-sink/processor.ts";
import { named, stage } from "./define.ts";

/** Where the graph closes into a cycle: what stages find out goes back to the frontier. */
export const FEEDBACK_TOPIC = "crawl-events";

/** By name: the implementation, its input topics, its output topics, and its traits. */
export const STAGE = named({
  intake: stage(INTAKE, ["seeds"], ["rejections", "crawl-events"]),
  frontier: stage(
    FRONTIER,
    ["crawl-events"],
    ["page-requests", "image-requests", "rejections", "crawl-events", "site-endings"],
    { schedules: true },
  ),
  fetcher: stage(FETCHER, ["page-requests"], ["pages", "rejections", "crawl-events"]),
  miner: stage(MINER, ["pages"], ["posts", "rejections", "crawl-events"], { replayable: true }),
  downloader: stage(DOWNLOADER, ["image-requests"], ["images", "rejections", "crawl-events"]),
  dedup: stage(DEDUP, ["images"], ["verdicts", "unique-images"], { replayable: true, cumulative: true }),
  detector: stage(DETECTOR, ["unique-images"], ["detections"], { replayable: true }),
  "s3-sink": stage(S3_SINK, ["posts", "detections"], [], { replayable: true }),
  embedder: stage(EMBEDDER, ["posts"], ["vectors"], { replayable: true, background: true }),
  "image-embedder": stage(IMAGE_EMBEDDER, ["detections"], ["vectors"], { replayable: true, background: true }),
  "qdrant-sink": stage(QDRANT_SINK, ["vectors"], [], { replayable: true, background: true }),
  notifier: stage(NOTIFIER, ["site-endings", "dead-letters"], [], { background: true, enabledBy: "webhook" }),
});
