import type { Logger } from "../connectors/logger.ts";
import type { Metrics } from "../connectors/metrics.ts";
import type { TopicName } from "../schemas/topics.ts";
import type { Condition } from "./async.ts";
import type { PoisonPillGuard } from "./consumer/poison-pill.ts";
import type { OutageRetrier } from "./outage-retry.ts";
import type { ProjectSettings } from "./state/settings.ts";
import type { TopicClient } from "./topic-client.ts";

/** A processor's name and topics. Its name is also its consumer group's. */
export interface Stage<In extends TopicName = TopicName, Out extends TopicName = TopicName> {
  name: string;
  inputs: In[];
  /** In the order in which they are written. */
  outputs: Out[];
  /** Its result for one record depends on those before, so only a whole replay gives its results a new generation. */
  cumulative?: true;
}

/** What the runner needs of the process around it. */
export interface Runtime {
  topics: TopicClient;
  settings: ProjectSettings;
  /** Notified when `settings` has folded a record. */
  settingsChanged: Condition;
  metrics: Metrics;
  logger: Logger;
  outages: OutageRetrier;
  crashes: PoisonPillGuard;
}
