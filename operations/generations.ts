// Begins a replay. It is one record on `settings`, whose offset becomes the stage's generation. Workers ignore offsets
// that were committed under an earlier generation, so they start again from the beginning, even after a crash.
import { partitionKey } from "../connectors/log/log.ts";
import type { Project } from "../project/open.ts";
import { appendSettings } from "../project/settings.ts";
import type { Stage } from "../runtime/stage.ts";
import type { ReplayFilter } from "../runtime/state/replay.ts";
import { EVERYTHING, matchesFilter } from "../runtime/state/replay.ts";
import { scan } from "../runtime/topic-client.ts";
import type { DeadLetter } from "../schemas/records/rejections.ts";
import type { StageDefinition } from "../topology/define.ts";
import { STAGES } from "../topology/graph.ts";

type Progress = Record<"reached" | "done", Record<string, number>> & { after: number };

export function isPartial({ site, since }: ReplayFilter): boolean {
  return site !== null || since !== null;
}

export async function beginReplay(project: Project, stage: Stage, filter = EVERYTHING): Promise<void> {
  const { reached, ...progress } = await progressOf(project, stage);
  const part = isPartial(filter) ? { ...progress, ...filter, only: null } : null;
  await appendSettings(project, { replay: { processor: stage.name, reached, part } });
}

/** Begins a replay of just the dead letters of each replayable stage, and returns the stages that have any. */
export async function beginDeadLetterReplay(project: Project, filter: ReplayFilter): Promise<StageDefinition[]> {
  // Offsets are read first. A dead letter that is written later is then of a record that does not count as done.
  const replayable = STAGES.filter((stage) => stage.replayable);
  const stages = await Promise.all(replayable.map(async (stage) => ({ stage, ...(await progressOf(project, stage)) })));
  const letters = await unreplayedLetters(project, filter);
  const replayed = [];
  for (const { stage, reached, ...progress } of stages) {
    const only: Record<string, number[]> = {};
    for (const letter of letters.filter(({ processor }) => processor === stage.name)) {
      only[partitionKey(letter)] ??= [];
      only[partitionKey(letter)]?.push(letter.offset);
    }
    if (Object.keys(only).length === 0) continue;
    for (const offsets of Object.values(only)) offsets.sort((a, b) => a - b);
    await appendSettings(project, {
      replay: { processor: stage.name, reached, part: { ...progress, ...filter, only } },
    });
    replayed.push(stage);
  }
  return replayed;
}

async function unreplayedLetters({ topics, settings }: Project, filter: ReplayFilter): Promise<DeadLetter[]> {
  const letters = [];
  for await (const { value: letter } of scan(topics, await topics.bounds(["dead-letters"]))) {
    const { processor, generation, subject } = letter;
    if (!matchesFilter(subject, filter) || settings.state.hasReplayed(processor, generation, subject)) continue;
    letters.push({ ...letter, excerpt: null });
  }
  return letters;
}

/** How far a stage has come, by partition: `reached` under any generation, and `done` under the latest. */
async function progressOf({ topics, settings }: Project, { name, inputs }: Stage): Promise<Progress> {
  const latest = settings.state.replayOf(name);
  const committed = await topics.committed(name, inputs);
  const offsets = new Map(committed.map((at) => [partitionKey(at), at.offset]));
  const reached = (await topics.bounds(inputs)).map((at) => [
    partitionKey(at),
    Math.max(offsets.get(partitionKey(at)) ?? 0, latest.reached(at)),
  ]);
  const done = committed
    .filter(({ generation }) => generation >= latest.generation)
    .map((at) => [partitionKey(at), at.offset]);
  return { reached: Object.fromEntries(reached), done: Object.fromEntries(done), after: latest.generation };
}
