import { join } from "node:path";
import { onTestFinished } from "vitest";
import { EmbeddedLog } from "../../connectors/log/embedded/embedded-log.ts";
import { createLogger } from "../../connectors/logger.ts";
import { Metrics } from "../../connectors/metrics.ts";
import { CrashGuard } from "../../runtime/crash-guard.ts";
import { CrashLedger } from "../../runtime/crash-ledger.ts";
import { Journal } from "../../runtime/journal.ts";
import { createMirror } from "../../runtime/mirror.ts";
import { Patience } from "../../runtime/patience.ts";
import { runProcessor } from "../../runtime/runner.ts";
import { ProjectSettings } from "../../runtime/settings-view.ts";
import { Bell } from "../../runtime/signals.ts";
import { TOPIC_NAMES } from "../../schemas/topics.ts";
import { scratch } from "./scratch.ts";

/** A runtime on a real log with every topic, one partition each. `logged` gathers its messages. */
export async function testRuntime({ log = undefined, prefix = "test" } = {}) {
  const folder = scratch();
  const journal = new Journal(log ?? new EmbeddedLog(join(folder, "log.db")), prefix);
  onTestFinished(() => journal.log.close());
  await journal.log.createTopics(
    TOPIC_NAMES.map((name) => ({ name: journal.name(name), partitions: 1, forever: true })),
  );
  const logged = [];
  const logger = createLogger("info", (line) => logged.push(JSON.parse(line).msg));
  const ledger = new CrashLedger(join(folder, "crashes"));
  onTestFinished(() => ledger.close());
  const runtime = {
    journal,
    logger,
    settings: new ProjectSettings({}),
    settingsChanged: new Bell(),
    metrics: new Metrics(),
    patience: new Patience(logger),
    crashes: new CrashGuard(ledger),
  };
  return {
    ...runtime,
    folder,
    logged,
    mirror: createMirror({ ...runtime, settings: { catchUp: async () => {} }, stopping: new AbortController().signal }),
    read: (topic) => readTopic(journal, topic),
    committed: async ({ name, inputs }) => (await journal.committed(name, inputs))[0]?.offset ?? 0,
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

export async function readTopic(journal, topic) {
  const values = [];
  for (const place of await journal.bounds([topic])) {
    const reader = journal.reader(place);
    for (let from = place.start; from < place.end; ) {
      const { records, next } = await reader.read(from);
      values.push(...records.map(({ value }) => journal.codec(topic).decode(value)));
      from = next;
    }
    reader.close();
  }
  return values;
}
