import { setTimeout as sleep } from "node:timers/promises";
import type { Project } from "../../project/open.ts";
import { sumOf } from "../../runtime/flow/lag.ts";
import { Erasures } from "../../schemas/erasures.ts";
import { UserError } from "../../schemas/errors.ts";
import { TOPIC_NAMES, TOPICS, type TopicName } from "../../schemas/topics.ts";
import type { StageDefinition } from "../../topology/define.ts";
import { TOPOLOGY } from "../../topology/index.ts";
import { appendSettings, stageNamed } from "../control.ts";
import { type Survey, survey } from "./find-erased.ts";
import { pagesHolding } from "./mentions.ts";
import { purge, resubmitUnjudged } from "./purge.ts";
import { type ErasureRequest, marksOf } from "./request.ts";
import { trace } from "./trace.ts";

/** Long enough for running workers to hear of an erasure, and to finish what they had begun. */
const SETTLE_MS = 2000;
const MOST_PASSES = 5;
const MARKS_PER_RECORD = 20_000;

export interface Forgotten {
  pages: number;
  posts: number;
  images: number;
  /** Stored pages that still hold an erased author's words or name. */
  stillHeldBy: string[];
  /** Other stored pages of the threads that lost a page. */
  sameThread: string[];
}

export interface Forgetting {
  dryRun: boolean;
  /** Takes stages to their end. */
  run(stages: StageDefinition[]): Promise<unknown>;
}

/** Erases what the order names, and whatever an earlier one has left behind. */
export async function forget(project: Project, order: ErasureRequest, { dryRun, run }: Forgetting): Promise<Forgotten> {
  const { topics, views } = project;
  const erasures = Object.assign(new Erasures(), { salt: topics.erasures.salt });
  for (const mark of [...topics.erasures.marks, ...marksOf(order, erasures)]) erasures.marks.add(mark);
  const traced = await trace(topics, erasures);
  const isBusy = !dryRun && (await hasWorkers(project));
  const settle = async (): Promise<unknown> => isBusy && sleep(SETTLE_MS);
  const [pages, images] = [new Set<string>(), new Set<string>()];
  const stages = new Set<string>();

  for (let pass = 1; ; pass++) {
    if (!dryRun && (await announce(project, erasures))) await settle();
    const found = await survey(topics, erasableTopics(project), erasures);
    for (const id of found.pageIds) pages.add(id);
    for (const id of found.imageIds) images.add(id);
    if (dryRun || (pass > 1 && isClean(found))) break;
    if (pass > MOST_PASSES)
      throw new UserError("Workers keep writing what is erased. Stop them, and run: gleaner forget");
    for (const topic of await purge(project, found)) stages.add(topic === "posts" ? "s3-sink" : "qdrant-sink");
    await appendSettings(project, { erasure: { marks: [] } });
    await views.retire();
    await settle();
    if (await resubmitUnjudged(topics)) for (const name of ["dedup", "detector", "s3-sink"]) stages.add(name);
    if (!isBusy) break;
    await trace(topics, erasures);
  }
  // Where another process holds the embedded log, these are its work.
  if (stages.size > 0 && topics.log.reserve()) await run([...stages].map(stageNamed));
  return {
    pages: pages.size,
    posts: traced.postIds.size,
    images: images.size,
    stillHeldBy: await pagesHolding(project, order, traced),
    sameThread: [...traced.siblings].sort(),
  };
}

/** Puts the new marks in the settings, from when on no process shows or makes what they name. False if none is new. */
async function announce(project: Project, { marks }: Erasures): Promise<boolean> {
  const fresh = [...marks].filter((mark) => !project.topics.erasures.marks.has(mark));
  for (let at = 0; at < fresh.length; at += MARKS_PER_RECORD) {
    await appendSettings(project, { erasure: { marks: fresh.slice(at, at + MARKS_PER_RECORD) } });
  }
  return fresh.length > 0;
}

/** On Kafka, leases expire by themselves, and a door may hold the records of others, which compaction would cost. */
function erasableTopics({ settings }: Project): TopicName[] {
  const isEmbedded = settings.state.current.kafka.length === 0;
  return TOPIC_NAMES.filter((name) => isEmbedded || (TOPICS[name].retention === "forever" && !TOPICS[name].door));
}

/** A crawl that goes on may be given new leases for an erased URL, which it refuses. */
function isClean({ records }: Survey): boolean {
  return sumOf(records, ({ topic, offsets }) => (TOPICS[topic].retention === "forever" ? offsets.length : 0)) === 0;
}

async function hasWorkers({ topics }: Project): Promise<boolean> {
  return (await topics.members(TOPOLOGY.stages)).some(Boolean);
}
