import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { cacheFolder } from "../../connectors/files.ts";
import { kafkaJava } from "../../infra/stack/kafka.ts";
import { freePorts } from "../../infra/stack/ports.ts";
import { launch } from "../support/gleaner.ts";
import { scratch } from "../support/scratch.ts";
import { UNHURRIED } from "./cluster.ts";

/**
 * A Kafka cluster on loopback that is this test's to harm, from the jars that the test run's own broker installed.
 * `more` gives further properties, and `listeners` further listeners, each of which gets a port.
 */
export async function startBrokers(count, { more = {}, listeners = [], formatting = [] } = {}) {
  const { program, args } = kafkaJava({ cache: cacheFolder(process.env), env: process.env });
  const java = (...rest) => launch(program, ["-XX:TieredStopAtLevel=1", ...args, ...rest]);
  const [folder, clusterId, names] = [scratch(), randomUUID(), ["PLAINTEXT", "CONTROLLER", ...listeners]];
  const ports = await freePorts(count * names.length);
  const address = (id, name) => `127.0.0.1:${ports[id * names.length + names.indexOf(name)]}`;
  const ids = [...Array(count).keys()];

  async function startBroker(id) {
    const file = join(folder, `${id}.properties`);
    const properties = {
      "process.roles": "broker,controller",
      "node.id": id,
      "log.dirs": join(folder, `${id}`),
      listeners: names.map((name) => `${name}://${address(id, name)}`).join(),
      "listener.security.protocol.map": names
        .map((name) => `${name}:${name.replace("CONTROLLER", "PLAINTEXT")}`)
        .join(),
      "controller.listener.names": "CONTROLLER",
      "controller.quorum.voters": ids.map((each) => `${each}@${address(each, "CONTROLLER")}`).join(),
      "auto.create.topics.enable": false,
      "offsets.topic.replication.factor": count,
      "offsets.topic.num.partitions": count,
      "group.initial.rebalance.delay.ms": 0,
      "group.min.session.timeout.ms": 1000,
      "log.cleaner.dedupe.buffer.size": 2 ** 24,
      ...more,
    };
    writeFileSync(
      file,
      Object.entries(properties)
        .map((pair) => `${pair.join("=")}\n`)
        .join(""),
    );
    const formatted = await java("kafka.tools.StorageTool", "format", "-t", clusterId, "-c", file, ...formatting).ended;
    expect(formatted.code, formatted.stdout + formatted.stderr).toBe(0);
    let running = null;
    const broker = {
      address: (name = "PLAINTEXT") => address(id, name),
      signal: (signal) => running.child.kill(signal),
      async stop(signal) {
        running.child.kill(signal);
        await running.ended;
      },
      async start() {
        running = java("kafka.Kafka", file);
        const hasStarted = () => running.output.stderr.includes("Kafka Server started");
        await expect.poll(() => hasStarted() || running.child.exitCode !== null, UNHURRIED).toBe(true);
        expect(hasStarted(), running.output.stderr).toBe(true);
      },
    };
    await broker.start();
    return broker;
  }
  return Promise.all(ids.map(startBroker));
}
