// The shape of an entry in the graph.

import type { Implementation } from "../processors/implement.ts";
import type { Source } from "../runtime/consumer/source.ts";
import type { Processor } from "../runtime/processor.ts";
import type { Stage } from "../runtime/stage.ts";
import type { SettingName } from "../schemas/settings/index.ts";
import type { TopicName } from "../schemas/topics.ts";

interface Traits {
  /** It is the source that decides what is requested, so starting it expires the leases that are out. */
  schedules?: true;
  /** `replay` may start it afresh. That rules out a stage that fetches. */
  replayable?: true;
  /** It may lag without slowing a crawl or holding up its end, and its tasks run on threads of low priority. */
  background?: true;
  /** It runs in just those workers that are given this setting, whichever other stages they run. */
  enabledBy?: SettingName;
}

export interface StageDefinition<Name extends string = string> extends Stage, Traits {
  name: Name;
  implementation: Implementation<Processor<TopicName, TopicName> | Source<TopicName, TopicName>>;
}

/** It compiles only if the implementation reads and writes the topics that the entry lists. */
export function stage<const Name extends string, const In extends TopicName, const Out extends TopicName = never>(
  entry: Stage<In, Out> & Traits & { name: Name },
  implementation: Implementation<NoInfer<Processor<In, Out> | Source<In, Out>>>,
): StageDefinition<Name> {
  return { ...entry, implementation: implementation as StageDefinition["implementation"] };
}
