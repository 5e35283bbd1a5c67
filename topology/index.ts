// The whole dataflow. Topic creation, replay, lag, back-pressure, erasure and the diagram in the docs derive from it.
// The topics are defined in schemas/topics.ts. A stage's outputs are written in the order in which they stand here.

import { DEDUP } from "../processors/dedup/processor.ts";
import { DETECTOR } from "../processors/detector/processor.ts";
import { DOWNLOADER } from "../processors/downloader/processor.ts";
import { EMBEDDER, IMAGE_EMBEDDER } from "../processors/embedder/processor.ts";
import { FETCHER } from "../processors/fetcher/processor.ts";
import { FRONTIER } from "../processors/frontier/schedule/scheduler.ts";
import { INTAKE } from "../processors/intake/processor.ts";
import { MINER } from "../processors/miner/processor.ts";
import { NOTIFIER } from "../processors/notifier/processor.ts";
import { QDRANT_SINK } from "../processors/qdrant-sink/processor.ts";
import { S3_SINK } from "../processors/s3-sink/processor.ts";
import { stage } from "./define.ts";

/** Where the graph closes into a cycle: what stages find out goes back to the frontier. */
export const FEEDBACK_TOPIC = "crawl-events";

export const STAGES = [
  stage({ name: "intake", inputs: ["seeds"], outputs: ["rejections", "crawl-events"] }, INTAKE),
  stage(
    {
      name: "frontier",
      inputs: ["crawl-events"],
      outputs: ["page-requests", "image-requests", "rejections", "crawl-events", "site-endings"],
      schedules: true,
    },
    FRONTIER,
  ),
  stage({ name: "fetcher", inputs: ["page-requests"], outputs: ["pages", "rejections", "crawl-events"] }, FETCHER),
  stage(
    { name: "miner", inputs: ["pages"], outputs: ["posts", "rejections", "crawl-events"], replayable: true },
    MINER,
  ),
  stage(
    { name: "downloader", inputs: ["image-requests"], outputs: ["images", "rejections", "crawl-events"] },
    DOWNLOADER,
  ),
  stage(
    { name: "dedup", inputs: ["images"], outputs: ["verdicts", "unique-images"], replayable: true, cumulative: true },
    DEDUP,
  ),
  stage({ name: "detector", inputs: ["unique-images"], outputs: ["detections"], replayable: true }, DETECTOR),
  stage({ name: "s3-sink", inputs: ["posts", "detections"], outputs: [], replayable: true }, S3_SINK),
  stage({ name: "embedder", inputs: ["posts"], outputs: ["vectors"], replayable: true, background: true }, EMBEDDER),
  stage(
    { name: "image-embedder", inputs: ["detections"], outputs: ["vectors"], replayable: true, background: true },
    IMAGE_EMBEDDER,
  ),
  stage({ name: "qdrant-sink", inputs: ["vectors"], outputs: [], replayable: true, background: true }, QDRANT_SINK),
  stage(
    { name: "notifier", inputs: ["site-endings", "dead-letters"], outputs: [], background: true, enabledBy: "webhook" },
    NOTIFIER,
  ),
];
