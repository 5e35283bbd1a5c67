// `forget`. It first records marks on the `settings` topic, from when on no process shows or produces what they name.
// It then removes the stored records, blobs and vectors. Workers may still be writing, so it repeats that until none is
// left.
import { setTimeout as sleep } from "node:timers/promises";
import type { Project } from "../../project/open.ts";
import { usesKafka } from "../../project/open.ts";
import { appendSettings } from "../../project/settings.ts";
import { sumOf } from "../../runtime/flow/lag.ts";
import { Erasures } from "../../schemas/erasures.ts";
import { UserError } from "../../schemas/errors.ts";
import { TOPIC_NAMES, TOPICS, type TopicName } from "../../schemas/topics.ts";
import type { StageDefinition } from "../../topology/define.ts";
import { STAGES, withDownstream } from "../../topology/graph.ts";
import { STAGE } from "../../topology/index.ts";
import type { OperationContext } from "../context.ts";
import type { ErasedData } from "./find-erased.ts";
import { findErased } from "./find-erased.ts";
import { pagesHolding, tracePosts } from "./posts.ts";
import { purge, resubmitImages } from "./purge.ts";
import { type ErasureRequest, marksOf } from "./request.ts";

/** Long enough for running workers to read an erasure, and to finish what they had begun. */
const WORKER_DELAY_MS = 2000;
const MAX_ROUNDS = 5;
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

/** Erases what the request names, and whatever an earlier one has left behind. */
export async function forget(
  { project, run }: OperationContext,
  request: ErasureRequest,
  dryRun: boolean,
): Promise<Forgotten> {
  const { topics, views } = project;
  const erasures = Object.assign(new Erasures(), { salt: topics.erasures.salt });
  for (const mark of [...topics.erasures.marks, ...marksOf(request, erasures)]) erasures.marks.add(mark);
  const traced = await tracePosts(topics, erasures);
  const isBusy = !dryRun && (await hasWorkers(project));
  const waitForWorkers = async (): Promise<unknown> => isBusy && sleep(WORKER_DELAY_MS);
  const [pages, images] = [new Set<string>(), new Set<string>()];
  const stages = new Set<StageDefinition>();

  for (let round = 1; ; round++) {
    if (!dryRun && (await recordMarks(project, erasures))) await waitForWorkers();
    const found = await findErased(topics, erasableTopics(project), erasures);
    for (const id of found.pageIds) pages.add(id);
    for (const id of found.imageIds) images.add(id);
    if (dryRun || (round > 1 && isClean(found))) break;
    if (round > MAX_ROUNDS)
      throw new UserError("Workers keep writing what is erased. Stop them, and run: gleaner forget");
    for (const topic of await purge(project, found)) for (const sink of sinksOf(topic)) stages.add(sink);
    await appendSettings(project, { erasure: { marks: [] } });
    await views.retire();
    await waitForWorkers();
    if (await resubmitImages(topics)) for (const stage of withDownstream(STAGE.dedup)) stages.add(stage);
    if (!isBusy) break;
    await tracePosts(topics, erasures);
  }
  // Where another process holds the embedded log, these are its work.
  if (stages.size > 0 && topics.log.tryLock()) await run({ stages: [...stages], until: [...stages] });
  return {
    pages: pages.size,
    posts: traced.postIds.size,
    images: images.size,
    stillHeldBy: await pagesHolding(project, request, traced),
    sameThread: [...traced.siblings].sort(),
  };
}

/** Puts the new marks in the settings. False if none is new. */
async function recordMarks(project: Project, { marks }: Erasures): Promise<boolean> {
  const fresh = [...marks].filter((mark) => !project.topics.erasures.marks.has(mark));
  for (let at = 0; at < fresh.length; at += MARKS_PER_RECORD) {
    await appendSettings(project, { erasure: { marks: fresh.slice(at, at + MARKS_PER_RECORD) } });
  }
  return fresh.length > 0;
}

/** On Kafka, leases expire by themselves, and compacting an external topic could lose other producers' records. */
function erasableTopics(project: Project): TopicName[] {
  return TOPIC_NAMES.filter((name) => !usesKafka(project) || !(TOPICS[name].shortRetention || TOPICS[name].external));
}

/** They have to store what stays of the redacted records. */
function sinksOf(topic: TopicName): StageDefinition[] {
  return STAGES.filter(({ inputs, outputs }) => inputs.includes(topic) && outputs.length === 0);
}

/** A crawl that goes on may be given new leases for an erased URL, which it refuses. */
function isClean({ records }: ErasedData): boolean {
  return sumOf(records, ({ topic, offsets }) => (TOPICS[topic].shortRetention ? 0 : offsets.length)) === 0;
}

async function hasWorkers({ topics }: Project): Promise<boolean> {
  return (await topics.members(STAGES)).some(Boolean);
}
