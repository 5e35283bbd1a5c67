import { partitionKey } from "../connectors/log/log.ts";
import type { Project } from "../project/open.ts";
import { downstream } from "../runtime/flow/lag.ts";
import { matchesFilter, type ReplayFilter } from "../runtime/state/replay.ts";
import { scan } from "../runtime/topic-client.ts";
import { UserError } from "../schemas/errors.ts";
import type { DeadLetter } from "../schemas/records/rejections.ts";
import { topicNamed } from "../schemas/topics.ts";
import type { StageDefinition } from "../topology/define.ts";
import { TOPOLOGY } from "../topology/index.ts";
import { appendSettings, stageNamed } from "./control.ts";

export const EVERYTHING: ReplayFilter = { site: null, since: null };

/** The processor and everything that its outputs reach, none of which fetches. */
export function replayedStages(name: string): StageDefinition[] {
  const first = stageNamed(name);
  if (!first.replayable) {
    const names = TOPOLOGY.stages.filter(({ replayable }) => replayable).map((stage) => stage.name);
    throw new UserError(`Replaying ${name} would send requests to sites. These can be replayed: ${names.join(", ")}`);
  }
  const outputs = first.outputs.filter((topic) => topic !== TOPOLOGY.feedback);
  const reached = downstream(TOPOLOGY.stages, outputs, TOPOLOGY.feedback);
  return TOPOLOGY.stages.filter(
    (stage) =>
      stage === first || (stage.background === first.background && stage.inputs.some((topic) => reached.has(topic))),
  );
}

function isPart({ site, since }: ReplayFilter): boolean {
  return site !== null || since !== null;
}

export function checkChoice(processor: string, choice: ReplayFilter): void {
  const { cumulative, inputs } = stageNamed(processor);
  if (isPart(choice) && (cumulative || inputs.some((topic) => !topicNamed(topic).subject))) {
    throw new UserError(`${processor} can only be replayed whole. Leave out --site and --since.`);
  }
}

/** Raises the processor's generation, on which the owners of its partitions start again from the beginning. */
export async function beginReplay(
  project: Project,
  processor: string,
  choice: ReplayFilter = EVERYTHING,
): Promise<void> {
  checkChoice(processor, choice);
  const { reached, ...standing } = await standingOf(project, processor);
  const part = isPart(choice) ? { ...standing, ...choice, only: null } : null;
  await appendSettings(project, { replay: { processor, reached, part } });
}

/** Begins a replay of just the dead letters of each processor that can be replayed, and names those processors. */
export async function replayDeadLetters(project: Project, choice: ReplayFilter): Promise<string[]> {
  const names = TOPOLOGY.stages.filter(({ replayable }) => replayable).map(({ name }) => name);
  // Offsets first: a letter that comes after the look at the letters is then of a record that is not yet done.
  const standings = await Promise.all(
    names.map(async (processor) => ({ processor, ...(await standingOf(project, processor)) })),
  );
  const letters = await unansweredLetters(project, choice);
  const replayed = [];
  for (const { processor, reached, ...standing } of standings) {
    const only: Record<string, number[]> = {};
    for (const letter of letters.filter((each) => each.processor === processor)) {
      only[partitionKey(letter)] ??= [];
      only[partitionKey(letter)]?.push(letter.offset);
    }
    if (Object.keys(only).length === 0) continue;
    for (const offsets of Object.values(only)) offsets.sort((a, b) => a - b);
    await appendSettings(project, { replay: { processor, reached, part: { ...standing, ...choice, only } } });
    replayed.push(processor);
  }
  return replayed;
}

/** The chosen dead letters that no replay has taken up since. */
async function unansweredLetters({ topics, settings }: Project, choice: ReplayFilter): Promise<DeadLetter[]> {
  const replays = settings.state.replays();
  const isAnswered = ({ processor, generation, subject }: DeadLetter): boolean =>
    replays.some(
      (each) => each.processor === processor && each.generation > generation && matchesFilter(subject, each),
    );
  const letters = [];
  for await (const { value: letter } of scan(topics, await topics.bounds(["dead-letters"]))) {
    if (matchesFilter(letter.subject, choice) && !isAnswered(letter)) letters.push({ ...letter, excerpt: null });
  }
  return letters;
}

/** How far a processor has come, by partition: under any generation, and under the latest. */
async function standingOf(
  { topics, settings }: Project,
  processor: string,
): Promise<{ reached: Record<string, number>; done: Record<string, number>; after: number }> {
  const { inputs } = stageNamed(processor);
  const latest = settings.state.replayOf(processor);
  const committed = await topics.committed(processor, inputs);
  const offsets = new Map(committed.map((at) => [partitionKey(at), at.offset]));
  const reached = (await topics.bounds(inputs)).map((place) => [
    partitionKey(place),
    Math.max(offsets.get(partitionKey(place)) ?? 0, latest.reached(place)),
  ]);
  const done = committed
    .filter(({ generation }) => generation >= latest.generation)
    .map((at) => [partitionKey(at), at.offset]);
  return { reached: Object.fromEntries(reached), done: Object.fromEntries(done), after: latest.generation };
}
