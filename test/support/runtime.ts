import { join } from "node:path";
import { onTestFinished } from "vitest";
import { EmbeddedLog } from "../../connectors/log/embedded/embedded-log.ts";
import { createLogger } from "../../connectors/logger.ts";
import { Metrics } from "../../connectors/metrics.ts";
import { Condition } from "../../runtime/async.ts";
import { CrashCounter, PoisonPillGuard } from "../../runtime/consumer/poison-pill.ts";
import { runProcessor } from "../../runtime/consumer/runner.ts";
import { OutageRetrier } from "../../runtime/outage-retry.ts";
import { ProjectSettings } from "../../runtime/state/settings.ts";
import { createSinkWriter } from "../../runtime/state/sink-writer.ts";
import { TopicClient } from "../../runtime/topic-client.ts";
import { TOPIC_NAMES } from "../../schemas/topics.ts";
import { scratch } from "./scratch.ts";

/** A runtime on a real log with every topic, one partition each. `logged` gathers its messages. */
export async function testRuntime({ log = undefined, prefix = "test" } = {}) {
  const folder = scratch();
  const topics = new TopicClient(log ?? new EmbeddedLog(join(folder, "log.db")), prefix);
  onTestFinished(() => topics.log.close());
  await topics.log.createTopics(TOPIC_NAMES.map((name) => ({ name: topics.name(name), partitions: 1, forever: true })));
  const logged = [];
  const logger = createLogger("info", (line) => logged.push(JSON.parse(line).msg));
  const ledger = new CrashCounter(join(folder, "crashes"));
  onTestFinished(() => ledger.close());
  const runtime = {
    topics,
    logger,
    settings: new ProjectSettings({}),
    settingsChanged: new Condition(),
    metrics: new Metrics(),
    outages: new OutageRetrier(logger),
    crashes: new PoisonPillGuard(ledger),
  };
  return {
    ...runtime,
    folder,
    logged,
    writeNewest: createSinkWriter({
      ...runtime,
      settings: { catchUp: async () => {} },
      stopping: new AbortController().signal,
    }),
    read: (topic) => readTopic(topics, topic),
    committed: async ({ name, inputs }) => (await topics.committed(name, inputs))[0]?.offset ?? 0,
    start(stage, processor) {
      const stopping = new AbortController();
      const ended = runProcessor(stage, processor, runtime, stopping.signal);
      const stop = () => {
        stopping.abort();
        return ended;
      };
      ended.catch(() => {});
      onTestFinished(() => stop().catch(() => {}));
      return { stop, ended };
    },
  };
}

export async function readTopic(topics, topic) {
  const values = [];
  for (const place of await topics.bounds([topic])) {
    const reader = topics.reader(place);
    for (let from = place.start; from < place.end; ) {
      const { records, next } = await reader.read(from);
      values.push(...records.map(({ value }) => topics.codec(topic).decode(value)));
      from = next;
    }
    reader.close();
  }
  return values;
}
