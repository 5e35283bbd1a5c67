import { join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { KafkaLog } from "../../connectors/log/kafka/kafka-log.ts";
import { stopStack } from "../../infra/stack/stack.ts";
import { closedPort } from "../support/closed-port.ts";
import { startForum } from "../support/forum.ts";
import { embeddedProject, serverProject } from "../support/gleaner.ts";
import { expectRefusal } from "../support/refusal.ts";

test("up starts servers that later commands use, and their data outlives down", async () => {
  const project = embeddedProject();
  onTestFinished(() => stopStack(join(project.data, "stack"), { signal: "SIGKILL" }));
  const { kafka, s3 } = await project.json("up");
  const site = await startForum({ threads: 3, pictures: 1 });
  expect(await project.json("crawl", site.url(), "--rate", "0")).toMatchObject({
    log: `Kafka at ${kafka}`,
    blobs: `${s3}/gleaner`,
  });
  await project.ok("down");
  expectRefusal(await project.run("export", "posts"), /cannot be reached.*gleaner up/);
  await project.ok("up");
  expect(await project.rows("posts")).toHaveLength(9);
});

test("an unreachable S3 server is named, and nothing is started", async () => {
  const url = `http://127.0.0.1:${await closedPort()}/bucket`;
  expectRefusal(await serverProject({ GLEANER_S3: url }).run("run"), `S3 at ${url} cannot be reached`);
});

test("a worker that does not share the project's blob store refuses to start", async () => {
  const project = serverProject();
  await project.ok("seed", "http://127.0.0.1:1/");
  const { GLEANER_KAFKA, GLEANER_PREFIX } = project.env;
  expectRefusal(await embeddedProject({ GLEANER_KAFKA, GLEANER_PREFIX }).run("run"), /keeps its blobs in http/);
});

test("an embedded project refuses Kafka, S3 and up, and still opens afterwards", async () => {
  const project = serverProject({ GLEANER_KAFKA: "", GLEANER_S3: "" });
  await project.ok("seed", "http://127.0.0.1:1/");
  expectRefusal(await project.run("crawl", "--kafka", inject("servers").kafka), /cannot move/);
  expectRefusal(await project.run("crawl", "--s3", inject("servers").s3), /keeps its blobs in/);
  expectRefusal(await project.run("up"), /cannot move/);
  await project.ok("seed", "http://127.0.0.1:2/");
});

test.each([
  ["expires its records", { partitions: 2, forever: false }, /retention.ms=3600000/],
  ["has another number of partitions", { partitions: 3, forever: true }, /has 3 partitions and this project needs 2/],
])("a topic that %s is refused", async (_, topic, message) => {
  const project = serverProject();
  const log = new KafkaLog([project.env.GLEANER_KAFKA]);
  await log.createTopics([{ name: `${project.env.GLEANER_PREFIX}.pages`, ...topic }]);
  await log.close();
  expectRefusal(await project.run("seed", "http://127.0.0.1:1/"), message);
});
