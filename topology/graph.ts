// Questions about the graph.
import { LANE_TOPICS } from "../fetching/request-kinds.ts";
import type { Stage } from "../runtime/stage.ts";
import { UserError } from "../schemas/errors.ts";
import type { TopicName } from "../schemas/topics.ts";
import type { StageDefinition } from "./define.ts";
import { FEEDBACK_TOPIC, STAGE } from "./index.ts";

export const STAGES = Object.values(STAGE);

/** The stages that a crawl waits for. */
export const REQUIRED_STAGES = STAGES.filter(({ background }) => !background);

const REQUEST_TOPICS: TopicName[] = Object.values(LANE_TOPICS);

/** For a name that is known only at run time. */
export function findStage(name: string): StageDefinition {
  const found = STAGES.find((each) => each.name === name);
  if (found) return found;
  throw new UserError(`There is no processor "${name}". There are: ${STAGES.map((each) => each.name).join(", ")}`);
}

export function sendsRequests({ inputs }: Stage): boolean {
  return inputs.some((topic) => REQUEST_TOPICS.includes(topic));
}

/** These topics, and those that their records flow on to through the stages, short of closing the cycle. */
function downstream(stages: Stage[], first: TopicName[]): Set<TopicName> {
  const topics = new Set(first);
  for (const topic of topics) {
    for (const { outputs } of stages.filter(({ inputs }) => inputs.includes(topic))) {
      for (const output of outputs) if (output !== FEEDBACK_TOPIC) topics.add(output);
    }
  }
  return topics;
}

/** For each topic of requests, the topics along which its results flow. */
export function requestPaths(): Map<TopicName, Set<TopicName>> {
  return new Map(REQUEST_TOPICS.map((topic) => [topic, downstream(REQUIRED_STAGES, [topic])]));
}

/** A stage and those that its outputs reach. Background stages follow only a background stage. */
export function withDownstream(first: StageDefinition): StageDefinition[] {
  const reached = downstream(
    STAGES,
    first.outputs.filter((topic) => topic !== FEEDBACK_TOPIC),
  );
  return STAGES.filter(
    (each) =>
      each === first || (each.background === first.background && each.inputs.some((topic) => reached.has(topic))),
  );
}
