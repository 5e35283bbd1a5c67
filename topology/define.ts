// The shape of an entry in the graph.
import type { Implementation } from "../processors/implement.ts";
import type { Source } from "../runtime/consumer/source.ts";
import type { Processor } from "../runtime/processor.ts";
import type { Stage } from "../runtime/stage.ts";
import type { SettingName } from "../schemas/settings/index.ts";
import type { TopicName } from "../schemas/topics.ts";

interface Traits extends Pick<Stage, "cumulative"> {
  /** It is the source that decides what is requested, so starting it expires the leases that are out. */
  schedules?: true;
  /** `replay` may start it afresh. That rules out a stage that fetches. */
  replayable?: true;
  /** It may lag without slowing a crawl or holding up its end, and its tasks run on threads of low priority. */
  background?: true;
  /** It runs in just those workers that are given this setting, whichever other stages they run. */
  enabledBy?: SettingName;
}

export interface StageDefinition extends Stage, Traits {
  implementation: Implementation<Processor<TopicName, TopicName> | Source<TopicName, TopicName>>;
}

/** It compiles only if the implementation reads and writes the topics that the entry lists. */
export function stage<const In extends TopicName, const Out extends TopicName = never>(
  implementation: Implementation<NoInfer<Processor<In, Out> | Source<In, Out>>>,
  inputs: In[],
  outputs: Out[],
  traits: Traits = {},
): Omit<StageDefinition, "name"> {
  return { ...traits, inputs, outputs, implementation: implementation as StageDefinition["implementation"] };
}

/** Gives each stage its key as its name. */
export function named<Name extends string>(
  stages: Record<Name, ReturnType<typeof stage>>,
): Record<Name, StageDefinition> {
  const entries = Object.entries<ReturnType<typeof stage>>(stages).map(([name, entry]) => [name, { ...entry, name }]);
  return Object.fromEntries(entries);
}
